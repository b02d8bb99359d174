package dist

import "math"

func init() {
	register(&Family{
		Name:   "chi_square",
		Doc:    "The chi-square distribution with df degrees of freedom.",
		Params: []Param{{Name: "df", Domain: Positive}},
		create: func() Parametric { return new(chiSquare) },
	})
}

// chiSquare is gamma with shape df/2 and rate 1/2.
type chiSquare struct{ gamma }

func (d *chiSquare) Set(params []float64) bool {
	return len(params) == 1 && d.gamma.Set([]float64{halve(params[0]), 0.5})
}

func (d *chiSquare) Score(x float64, dst []float64) { dst[0] = d.shapeScore(log(x)-math.Ln2) / 2 }
func (d *chiSquare) Clone() Univariate              { return copyOf(d) }
