package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gather moves one number at a time, which beats the instruction for it on AMD processors.
// What it saves is Go's check of each index, as it checks eight at once beforehand. If one
// is out of range it does nothing. There must be at least eight.
func gather() {
	kernel("gather", "(dst, src []float64, index []int32) (inRange bool)")
	dst, src, index, n, done := base("dst"), base("src"), base("index"), length("index"), newLabel()
	greatest, inRange := greatestIndex(index, n), GP8()
	CMPQ(greatest, length("src"))
	SETCS(inRange)
	Store(inRange, ReturnIndex(0))
	JCC(LabelRef(done))
	i := counter()
	for _, step := range []int{4, 1} {
		stride(i, n, step, func() {
			for k := range step {
				v := GP64()
				MOVLQSX(Mem{Base: index, Index: i, Scale: 4, Disp: 4 * k}, v)
				MOVQ(Mem{Base: src, Index: v, Scale: 8}, v)
				MOVQ(v, Mem{Base: dst, Index: i, Scale: 8, Disp: 8 * k})
			}
		})
	}
	Label(done)
	finish()
}

// greatestIndex compares without signs, so that a negative index counts as huge.
func greatestIndex(index, n reg.Register) reg.Register {
	most, i := fetch(Mem{Base: index, Index: n, Scale: 4, Disp: -32}), counter()
	stride(i, n, 8, func() { VPMAXUD(Mem{Base: index, Index: i, Scale: 4}, most, most) })
	larger := func(a vector, b Op) vector { return op(VPMAXUD, a, b) }
	most = fold(most, larger)
	greatest := GP64()
	VMOVD(larger(most, shift(VPSRLQ, most, 32)).AsX(), greatest.As32())
	MOVLQSX(greatest.As32(), greatest)
	return greatest
}
