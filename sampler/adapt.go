package sampler

import (
	"math"

	"github.com/hastings/hastings/internal/vec"
)

// openEnded is the length of a warm-up that lasts as long as it needs to.
const openEnded = -1

// stepTuner finds the step size that gives a wanted acceptance rate, by dual
// averaging (Hoffman and Gelman, 2014). Its gain is a fifth of theirs: it starts
// from a good guess and has only some tens of steps, too few for wide swings to die down.
type stepTuner struct {
	target           float64 // the acceptance rate wanted
	lowest, highest  float64 // bounds on the log of the step size
	centre, smoothed float64 // logs of the first guess, and of the best so far
	shortfall        float64 // summed over the steps
	count            int
}

func newStepTuner(target, lowest, highest float64) stepTuner {
	return stepTuner{target: target, lowest: math.Log(lowest), highest: math.Log(highest)}
}

func (d *stepTuner) restart(step float64) {
	d.centre = math.Log(step)
	d.smoothed, d.shortfall, d.count = d.centre, 0, 0
}

// update takes the acceptance probability of a step, and returns the size to try next.
func (d *stepTuner) update(acceptance float64) float64 {
	const shrinkage, delay = 0.25, 10
	d.count++
	n := float64(d.count)
	gain := math.Sqrt(n) / (shrinkage * (n + delay))
	next := min(max(d.centre-gain*(d.shortfall+d.target-acceptance), d.lowest), d.highest)
	d.shortfall = (d.centre - next) / gain // so that none builds up against a bound
	d.smoothed += (next - d.smoothed) / math.Sqrt(n*math.Sqrt(n))
	return math.Exp(next)
}

func (d *stepTuner) best() float64 { return math.Exp(d.smoothed) }

func (d *stepTuner) persist(a *Archive) {
	persistFloats(a, &d.target, &d.centre, &d.smoothed, &d.shortfall)
	persistCounts(a, &d.count)
}

func persistFloats(a *Archive, values ...*float64) {
	for _, v := range values {
		a.Float(v)
	}
}

// persistCounts visits tallies, which index nothing and so need no tighter bound.
func persistCounts(a *Archive, counts ...*int) {
	for _, n := range counts {
		a.Count(n, math.MaxInt/2)
	}
}

// carve divides one allocation among vectors of length n, and returns the whole.
func carve(n int, vectors ...*[]float64) []float64 {
	whole := make([]float64, n*len(vectors))
	for i, v := range vectors {
		*v = rowOf(whole, i, n)
	}
	return whole
}

// rowOf is the i-th run of n values.
func rowOf(values []float64, i, n int) []float64 { return values[i*n : (i+1)*n : (i+1)*n] }

func identityMatrix(dim int) []float64 {
	m := make([]float64, dim*dim)
	for i := range dim {
		m[i*dim+i] = 1
	}
	return m
}

// centreRows subtracts the mean row from each row of length d.
func centreRows(rows []float64, d int) {
	n, mean := len(rows)/d, make([]float64, d)
	for i := range n {
		vec.Add(mean, mean, rowOf(rows, i, d))
	}
	for i := range n {
		vec.AddScaled(rowOf(rows, i, d), -1/float64(n), mean)
	}
}

// laggedProducts sums, for each column, the products of rows that lie lag apart.
func laggedProducts(rows []float64, d, lag int) []float64 {
	sums := make([]float64, d)
	for i := lag; i < len(rows)/d; i++ {
		vec.AddProduct(sums, rowOf(rows, i, d), rowOf(rows, i-lag, d))
	}
	return sums
}

// recentRows keeps the latest of a series of vectors.
type recentRows struct {
	dim, added int
	values     []float64
}

func newRecentRows(dim, capacity int) recentRows {
	return recentRows{dim: dim, values: make([]float64, dim*capacity)}
}

func (r *recentRows) capacity() int { return len(r.values) / r.dim }

func (r *recentRows) add(row ...float64) {
	copy(rowOf(r.values, r.added%r.capacity(), r.dim), row)
	r.added++
}

// centred returns up to n of the latest rows, in order, less their mean. A column
// that has not changed comes out as exact zeros.
func (r *recentRows) centred(n int) []float64 {
	n = min(n, r.added, r.capacity())
	row := func(i int) []float64 { return rowOf(r.values, (r.added-n+i)%r.capacity(), r.dim) }
	rows := make([]float64, n*r.dim)
	for i := range n {
		vec.Sub(rowOf(rows, i, r.dim), row(i), row(0))
	}
	centreRows(rows, r.dim)
	return rows
}

func (r *recentRows) persist(a *Archive) {
	persistCounts(a, &r.added)
	a.Floats(r.values[:min(r.added, r.capacity())*r.dim])
}
