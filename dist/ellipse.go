package dist

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
)

// ellipse is embedded in a family of the form X = centre + L Z, where Z is
// spherical and L L' is the family's matrix parameter. Clones share all but the
// scratch space.
type ellipse struct {
	spec
	centre []float64
	// factor is L and whiten its inverse, by column, and precision is the
	// inverse of L L'. If diagonal is set, each holds only its diagonal.
	factor, whiten, precision []float64
	diagonal                  bool
	// logVolume is the log determinant of L.
	logVolume float64

	offset, z []float64
}

func newEllipse(s spec, centre, matrix Arg) (ellipse, error) {
	n := len(centre.Values)
	if matrix.Dims[0] != n {
		return ellipse{}, paramErrorf(s.name, matrix.Name, "%s is %s, but %s has length %d", matrix.Name, describeShape(matrix.Dims), centre.Name, n)
	}
	l, err := checkedFactor(s.name, matrix)
	if err != nil {
		return ellipse{}, err
	}
	e := ellipse{spec: s, centre: centre.Values, diagonal: true}
	for i := range n {
		e.logVolume += math.Log(l[i*n+i])
		e.diagonal = e.diagonal && !slices.ContainsFunc(l[i*n:i*n+i], func(v float64) bool { return v != 0 })
	}
	for j := range n {
		if sd := l[j*n+j]; e.diagonal {
			e.factor, e.whiten, e.precision = append(e.factor, sd), append(e.whiten, 1/sd), append(e.precision, 1/sd/sd)
			continue
		}
		column := make([]float64, n)
		for i := range n {
			e.factor = append(e.factor, l[i*n+j])
		}
		column[j] = 1
		SolveLower(l, n, column)
		e.whiten = append(e.whiten, column...)
		SolveLowerT(l, n, column)
		e.precision = append(e.precision, column...)
	}
	if !special.IsFinite(sum(e.precision)) {
		return ellipse{}, paramErrorf(s.name, matrix.Name, "%s is too close to singular to invert", matrix.Name)
	}
	return e.clone(), nil
}

// checkedFactor returns the Cholesky factor of a matrix parameter.
func checkedFactor(family string, matrix Arg) ([]float64, error) {
	name, n, a := matrix.Name, matrix.Dims[0], matrix.Values
	for i := range n {
		if a[i*n+i] <= 0 {
			return nil, paramErrorf(family, name, "%s[%d,%[2]d] must be positive, not %v", name, i+1, a[i*n+i])
		}
		for j := range i {
			// The slack allows for rounding in a matrix that was computed.
			if math.Abs(a[i*n+j]-a[j*n+i]) > 1e-8*math.Sqrt(a[i*n+i])*math.Sqrt(a[j*n+j]) {
				return nil, paramErrorf(family, name, "%s must be symmetric, but [%d,%d] is %v and [%[3]d,%[2]d] is %[5]v",
					name, j+1, i+1, a[j*n+i], a[i*n+j])
			}
		}
	}
	l := slices.Clone(a)
	if !Cholesky(l, n) {
		return nil, paramErrorf(family, name, "%s must be positive definite, and %.80s is not", name, formatArray(matrix.Dims, a))
	}
	return l, nil
}

func (e *ellipse) clone() ellipse {
	c := *e
	c.offset, c.z = make([]float64, e.Dim()), make([]float64, e.Dim())
	return c
}

func (e *ellipse) Dim() int                                        { return len(e.centre) }
func (e *ellipse) Bounds(int) (lower, upper float64, integer bool) { return -inf, inf, false }

// distance is the squared Mahalanobis distance of x from the centre. It leaves
// Z in e.z, and x may be e.offset.
func (e *ellipse) distance(x []float64) float64 {
	n := len(e.centre)
	x, z := x[:n], e.z[:n]
	if e.diagonal {
		whiten, total := e.whiten[:n], 0.0
		for i, c := range e.centre {
			v := (x[i] - c) * whiten[i]
			z[i] = v
			total += v * v
		}
		return total
	}
	// Below about 20 dimensions, these two loops are quicker than calls to vec.
	for i, c := range e.centre {
		e.offset[i] = x[i] - c
	}
	clear(z)
	vec.MatVec(z, e.whiten, e.offset)
	return dot(z, z)
}

// pull writes -weight/2 times the gradient of the last distance.
func (e *ellipse) pull(weight float64, grad []float64) {
	if e.diagonal {
		vec.Mul(grad, e.whiten, e.z)
	} else {
		clear(grad)
		vec.MatTVec(grad, e.whiten, e.z)
	}
	vec.Affine(grad, grad, -weight, 0)
}

// rand draws X, where Z is standard normal times spread.
func (e *ellipse) rand(rng *rand.Rand, spread float64, dst []float64) {
	if e.diagonal {
		for i, c := range e.centre {
			dst[i] = c + e.factor[i]*spread*rng.NormFloat64()
		}
		return
	}
	for i, c := range e.centre {
		dst[i], e.z[i] = c, spread*rng.NormFloat64()
	}
	vec.MatVec(dst, e.factor, e.z)
}

// along gives the mean and sd of coordinate i given the rest of x, when Z is
// standard normal.
func (e *ellipse) along(x []float64, i int) (mean, sd float64) {
	if e.diagonal {
		return e.centre[i], e.factor[i]
	}
	n := e.Dim()
	row := e.precision[i*n : (i+1)*n]
	vec.Sub(e.offset, x, e.centre)
	e.offset[i] = 0
	return e.centre[i] - dot(row, e.offset)/row[i], 1 / math.Sqrt(row[i])
}
