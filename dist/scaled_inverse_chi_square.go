package dist

import "fmt"

func init() {
	register(&Family{
		Name:   "scaled_inverse_chi_square",
		Doc:    "The distribution of df·scale² over a chi-square variable with df degrees of freedom.",
		Params: []Param{{Name: "df", Domain: Positive}, {Name: "scale", Domain: Positive}},
		create: func() Parametric { return new(scaledInverseChiSquare) },
		conflict: func(p []float64) (string, string) {
			return "scale", fmt.Sprintf("df·scale² must be a positive, finite number, but df is %v and scale is %v", p[0], p[1])
		},
	})
}

// scaledInverseChiSquare is inverse gamma with shape df/2 and scale df·s²/2,
// where s is its own parameter named scale.
type scaledInverseChiSquare struct {
	inverseGamma
	df, s float64
}

func (d *scaledInverseChiSquare) Set(params []float64) bool {
	return setPositive(params, &d.df, &d.s) && d.inverseGamma.Set([]float64{d.df / 2, d.df / 2 * d.s * d.s})
}

func (d *scaledInverseChiSquare) Score(x float64, dst []float64) {
	d.inverseGamma.Score(x, dst)
	dst[0], dst[1] = (dst[0]+dst[1]*d.s*d.s)/2, dst[1]*d.df*d.s
}

func (d *scaledInverseChiSquare) Clone() Univariate { return copyOf(d) }
