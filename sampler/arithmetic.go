package sampler

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/hastings/hastings/internal/vec"
)

// Arithmetic names this build and kind of processor. Programs that agree in it
// give the same draws.
func Arithmetic() string { return arithmetic() }

var arithmetic = sync.OnceValue(func() string {
	version := "(devel)"
	if build, known := debug.ReadBuildInfo(); known {
		version = build.Main.Version
	}
	return fmt.Sprintf("%s %s %s %08x", version, runtime.Version(), runtime.GOARCH, rounding())
})

// rounding digests some results that vector kernels and fused multiply-adds round differently.
func rounding() uint32 {
	x, y := make([]float64, 64), make([]float64, 64)
	for i := range x {
		x[i] = math.Exp(float64(i)/7)*0.3 + 0.1
	}
	vec.Log(y, x)
	vec.Exp(y, y)
	var digest uint32
	for _, v := range append(append(x, y...), vec.Dot(x, y), vec.SumLog(x)) {
		digest = 31*digest + uint32(math.Float64bits(v))
	}
	return digest
}
