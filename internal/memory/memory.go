// Package memory fits a process's use of memory to sampling. Only the commands
// call it, as its settings are global.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/hastings/hastings/internal/wire"
	"google.golang.org/grpc/experimental"
)

// The heap may grow between collections by a fifth, or by leastGrowth if that is
// more. Go's default of doubling is too eager for a small run, and too lax for
// large data, which hold no pointers and so cost the collector little.
const (
	leastPercent = 20
	leastGrowth  = 16 << 20
	// Past hugeHeap it may grow by hugePercent, as memory is then dearer than time.
	hugeHeap, hugePercent = 512 << 20, 8
	// smallestHeap is the size below which the runtime does not collect at GOGC=100.
	smallestHeap = 4 << 20
)

// Tune must be called first in main. It leaves the collector alone if GOGC is set.
func Tune() {
	experimental.SetDefaultBufferPool(wire.Buffers)
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func percentFor(live uint64) int {
	if live > hugeHeap {
		return hugePercent
	}
	return max(leastPercent, int(100*leastGrowth/max(live, smallestHeap)))
}

// pace sets the collector for a heap of the given size, and again after each collection.
func pace(live uint64) {
	debug.SetGCPercent(percentFor(live))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
