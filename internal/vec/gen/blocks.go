package main

import (
	"fmt"
	"iter"
	"log"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector is a register of four float64.
type vector = reg.VecVirtual

// The predicates of VCMPPD.
const (
	equal           = 0x00
	less            = 0x11
	greaterEqual    = 0x1d
	greater         = 0x1e
	notGreaterEqual = 0x19 // also true of NaN
)

// op applies a three-operand instruction to a and b, taken in the order of the formula.
func op(instruction func(...Op), a vector, b Op) vector {
	dst := YMM()
	instruction(b, a, dst)
	takeTurns()
	return dst
}

func add(a vector, b Op) vector { return op(VADDPD, a, b) }
func sub(a vector, b Op) vector { return op(VSUBPD, a, b) }
func mul(a vector, b Op) vector { return op(VMULPD, a, b) }
func div(a vector, b Op) vector { return op(VDIVPD, a, b) }

// compare sets all the bits of each lane in which the predicate holds.
func compare(a vector, predicate int, b Op) vector {
	mask := YMM()
	VCMPPD(U8(predicate), b, a, mask)
	return mask
}

// choose takes yes where the mask's sign bit is set, and no elsewhere.
func choose(mask vector, yes Op, no vector) vector {
	dst := YMM()
	VBLENDVPD(mask, yes, no, dst)
	return dst
}

func fetch(from Op) vector {
	v := YMM()
	VMOVUPD(from, v)
	return v
}

func zero() vector {
	v := YMM()
	VXORPD(v, v, v)
	return v
}

var constants = map[uint64]Mem{}

// bits is a constant with the same bit pattern in each lane.
func bits(pattern uint64) Mem {
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = GLOBL(fmt.Sprintf("x%016x", pattern), RODATA|NOPTR)
		for lane := range 4 {
			DATA(8*lane, U64(pattern))
		}
	}
	return constants[pattern]
}

func number(v float64) Mem { return bits(math.Float64bits(v)) }

// base loads the address of a slice argument.
func base(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

// length loads the length of a slice argument.
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// broadcast loads a scalar argument into each lane.
func broadcast(name string) vector {
	v := YMM()
	VBROADCASTSD(address(Param(name).Resolve()), v)
	return v
}

// lanes stands for up to four neighbouring elements of any slice.
//
// A short tail is moved in halves and singles. Masked moves would be shorter to
// write, but a masked store is slow on AMD processors and is not forwarded to
// the next load, which is most of the cost of a short vector.
type lanes struct {
	index reg.Register
	slot  int // which vector of an unrolled loop
	count int
}

func (l lanes) at(slice reg.Register) Mem {
	return Mem{Base: slice, Index: l.index, Scale: 8, Disp: 32 * l.slot}
}

// load reads the elements, and zeroes the lanes beyond them.
func (l lanes) load(slice reg.Register) vector {
	if l.count == 4 {
		return fetch(l.at(slice))
	}
	v := zero() // or avo takes the upper half to be live since the function began
	switch l.count {
	case 1:
		VMOVSD(l.at(slice), v.AsX())
	case 2:
		VMOVUPD(l.at(slice), v.AsX())
	case 3:
		third := XMM()
		VMOVUPD(l.at(slice), v.AsX())
		VMOVSD(l.at(slice).Offset(16), third)
		VINSERTF128(U8(1), third, v, v)
	}
	return v
}

func (l lanes) store(slice reg.Register, v vector) {
	switch l.count {
	case 1:
		VMOVSD(v.AsX(), l.at(slice))
	case 2:
		VMOVUPD(v.AsX(), l.at(slice))
	case 3:
		third := XMM()
		VMOVUPD(v.AsX(), l.at(slice))
		VEXTRACTF128(U8(1), v, third)
		VMOVSD(third, l.at(slice).Offset(16))
	default:
		VMOVUPD(v, l.at(slice))
	}
}

// pad fills the lanes beyond the elements.
func (l lanes) pad(v vector, filler float64) vector {
	if l.count < 4 {
		VBLENDPD(U8(0xf<<l.count&0xf), number(filler), v, v)
	}
	return v
}

var labels int

func newLabel() string {
	labels++
	return fmt.Sprint("l", labels)
}

func counter() reg.Register {
	i := GP64()
	XORQ(i, i)
	return i
}

// stride repeats body, and advances i, while at least step of the n elements are left.
func stride(i, n reg.Register, step int, body func()) {
	loop, done, last := newLabel(), newLabel(), GP64()
	LEAQ(Mem{Base: n, Disp: -step}, last)
	CMPQ(i, last)
	JG(LabelRef(done))
	Label(loop)
	body()
	ADDQ(U8(step), i)
	CMPQ(i, last)
	JLE(LabelRef(loop))
	Label(done)
}

// sweep visits n elements in groups of vectors, of each of the given sizes in
// turn, which must end with 1. It then visits the tail.
func sweep(n reg.Register, sizes []int, body func(group []lanes)) {
	i := counter()
	for _, size := range sizes {
		group := make([]lanes, size)
		for slot := range group {
			group[slot] = lanes{i, slot, 4}
		}
		stride(i, n, 4*size, func() { body(group) })
	}
	done, left := newLabel(), GP64()
	MOVQ(n, left)
	SUBQ(i, left)
	JZ(LabelRef(done))
	for count := 1; count < 3; count++ {
		longer := newLabel()
		CMPQ(left, U8(count))
		JNE(LabelRef(longer))
		body([]lanes{{i, 0, count}})
		JMP(LabelRef(done))
		Label(longer)
	}
	body([]lanes{{i, 0, 3}})
	Label(done)
}

// each visits n elements a vector at a time, with the main loop unrolled.
func each(n reg.Register, unroll int, body func(l lanes)) {
	sizes := []int{1}
	if unroll > 1 {
		sizes = []int{unroll, 1}
	}
	sweep(n, sizes, func(group []lanes) { interleave(group, body) })
}

// takeTurns lets the other vectors of an unrolled loop emit their next instructions.
var takeTurns = func() {}

// interleave emits the instructions for several vectors in turn. A long formula waits on
// itself at every step, and the processor cannot see far enough ahead to start the next one.
func interleave(group []lanes, body func(l lanes)) {
	var bodies []func() (struct{}, bool)
	for _, l := range group {
		next, _ := iter.Pull(func(yield func(struct{}) bool) {
			var pause func()
			pause = func() { yield(struct{}{}); takeTurns = pause }
			takeTurns = pause
			body(l)
		})
		bodies = append(bodies, next)
	}
	for len(bodies) > 0 {
		bodies = slices.DeleteFunc(bodies, func(next func() (struct{}, bool)) bool { _, more := next(); return !more })
	}
	takeTurns = func() {}
}

// fold combines the four lanes of v, and leaves the result in each of them.
func fold(v vector, combine func(a vector, b Op) vector) vector {
	halves, pairs := YMM(), YMM()
	VPERM2F128(U8(1), v, v, halves)
	v = combine(v, halves)
	VPERMILPD(U8(0b0101), v, pairs)
	return combine(v, pairs)
}

// finish returns the first lane of each result.
func finish(results ...vector) {
	for i, v := range results {
		VMOVSD(v.AsX(), address(ReturnIndex(i).Resolve()))
	}
	VZEROUPPER()
	RET()
}

// address locates an argument or result.
func address(b *gotypes.Basic, err error) Mem {
	if err != nil {
		log.Fatal(err)
	}
	return b.Addr
}
