package memory

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// awaitPercent collects until the collector's setting is the one wanted.
func awaitPercent(t *testing.T, want uint64) {
	t.Helper()
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for range 1000 {
		runtime.GC()
		if metrics.Read(sample); sample[0].Value.Uint64() == want {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Fatalf("GOGC is %d, want %d", sample[0].Value.Uint64(), want)
}

func TestThePaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	Tune()
	awaitPercent(t, 400)
	large := make([]byte, 200<<20)
	awaitPercent(t, leastPercent)
	huge := make([]byte, hugeHeap)
	awaitPercent(t, hugePercent)
	runtime.KeepAlive([][]byte{large, huge})
	awaitPercent(t, 400)
}
