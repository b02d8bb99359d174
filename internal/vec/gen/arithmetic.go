package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mapTo ends a kernel that sets dst to a formula of the named slices.
func mapTo(unroll int, names []string, formula func(in []vector) vector) {
	dst := base("dst")
	var slices []reg.Register
	for _, name := range names {
		slices = append(slices, base(name))
	}
	each(length("dst"), unroll, func(l lanes) {
		var in []vector
		for _, slice := range slices {
			in = append(in, l.load(slice))
		}
		l.store(dst, formula(in))
	})
	finish()
}

func unary(name string, unroll int, formula func(a vector) vector) {
	kernel(name, "(dst, a []float64)")
	mapTo(unroll, []string{"a"}, func(in []vector) vector { return formula(in[0]) })
}

func binary(name string, unroll int, formula func(a vector, b Op) vector) {
	kernel(name, "(dst, a, b []float64)")
	mapTo(unroll, []string{"a", "b"}, func(in []vector) vector { return formula(in[0], in[1]) })
}

// times is a product in which a zero factor wins over NaN and infinity.
func times(a vector, b Op) vector {
	nought := zero()
	return op(VANDNPD, op(VORPD, compare(nought, equal, a), compare(nought, equal, b)), mul(a, b))
}

func arithmetic() {
	kernel("fill", "(dst []float64, c float64)")
	c := broadcast("c")
	mapTo(2, nil, func([]vector) vector { return c })

	kernel("affine", "(dst, a []float64, scale, offset float64)")
	scale, offset := broadcast("scale"), broadcast("offset")
	mapTo(2, []string{"a"}, func(in []vector) vector {
		VFMADD213PD(offset, scale, in[0])
		return in[0]
	})

	kernel("addScaled", "(dst []float64, s float64, a []float64)")
	s := broadcast("s")
	mapTo(2, []string{"dst", "a"}, func(in []vector) vector {
		VFMADD231PD(s, in[1], in[0])
		return in[0]
	})

	kernel("addProduct", "(dst, a, b []float64)")
	mapTo(2, []string{"a", "b", "dst"}, func(in []vector) vector { return add(times(in[0], in[1]), in[2]) })

	binary("add", 2, add)
	binary("sub", 2, sub)
	binary("mul", 2, times)
	binary("plainMul", 2, mul)
	binary("div", 1, div)
	unary("reciprocal", 1, func(a vector) vector { return div(fetch(number(1)), a) })
	unary("sqrt", 1, func(a vector) vector {
		VSQRTPD(a, a)
		return a
	})
}

func zeros(n int) []vector {
	vs := make([]vector, n)
	for i := range vs {
		vs[i] = zero()
	}
	return vs
}

// total adds up all the lanes of some vectors, whose number is a power of two.
func total(vs []vector) vector {
	for n := len(vs) / 2; n > 0; n /= 2 {
		for i := range n {
			VADDPD(vs[n+i], vs[i], vs[i])
		}
	}
	return fold(vs[0], add)
}

func reductions() {
	kernel("sum", "(a []float64) float64")
	a, sums := base("a"), zeros(4)
	each(length("a"), len(sums), func(l lanes) { VADDPD(l.load(a), sums[l.slot], sums[l.slot]) })
	finish(total(sums))

	kernel("dot", "(a, b []float64) float64")
	a, b, sums := base("a"), base("b"), zeros(4)
	each(length("a"), len(sums), func(l lanes) { VFMADD231PD(l.load(a), l.load(b), sums[l.slot]) })
	finish(total(sums))
}

func matrixProducts() {
	blockVec()
	matTVec()
}

// blockVec keeps a group of rows of dst in registers while it crosses the columns.
func blockVec() {
	kernel("blockVec", "(dst, matrix []float64, stride int, x []float64)")
	gap := Load(Param("stride"), GP64())
	dst, matrix, x, rows, columns := base("dst"), base("matrix"), base("x"), length("dst"), length("x")
	sweep(rows, []int{8, 4, 2, 1}, func(group []lanes) {
		var sums []vector
		for _, l := range group {
			sums = append(sums, l.load(dst))
		}
		j, column := counter(), GP64()
		MOVQ(matrix, column)
		stride(j, columns, 1, func() {
			factor := YMM()
			VBROADCASTSD(Mem{Base: x, Index: j, Scale: 8}, factor)
			for _, l := range group {
				VFMADD231PD(l.load(column), factor, sums[l.slot])
			}
			LEAQ(Mem{Base: column, Index: gap, Scale: 8}, column)
		})
		for _, l := range group {
			l.store(dst, sums[l.slot])
		}
	})
	finish()
}

// matTVec takes several columns at a time, so that they share each load of r.
func matTVec() {
	kernel("matTVec", "(dst, matrix, r []float64)")
	dst, next, r, rows, columns := base("dst"), base("matrix"), base("r"), length("r"), length("dst")
	j := counter()
	for _, shape := range []struct{ width, unroll int }{{4, 2}, {2, 4}, {1, 4}} {
		stride(j, columns, shape.width, func() {
			starts, sums := make([]reg.Register, shape.width), make([][]vector, shape.width)
			for k := range starts {
				starts[k], sums[k] = GP64(), zeros(shape.unroll)
				MOVQ(next, starts[k])
				LEAQ(Mem{Base: next, Index: rows, Scale: 8}, next)
			}
			each(rows, shape.unroll, func(l lanes) {
				factor := l.load(r)
				for k, start := range starts {
					VFMADD231PD(l.load(start), factor, sums[k][l.slot])
				}
			})
			for k := range starts {
				sum, at := total(sums[k]).AsX(), Mem{Base: dst, Index: j, Scale: 8, Disp: 8 * k}
				VADDSD(at, sum, sum)
				VMOVSD(sum, at)
			}
		})
	}
	finish()
}
