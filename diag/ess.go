package diag

import (
	"math"
	"math/bits"

	"github.com/hastings/hastings/internal/vec"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
)

// spread divides the variance of some chains between and within them.
type spread struct {
	chains, length int
	within         float64 // the mean of the chains' variances, with divisor length
	between        float64 // the variance of the chains' means
}

func (v spread) rHat() float64 {
	n := float64(v.length)
	return math.Sqrt((v.within + v.between) / (v.within * n / (n - 1)))
}

// ess sums autocorrelations in pairs while the pairs are positive, holding each
// to the size of the last: Geyer's (1992) initial monotone sequence. The
// autocovariance is the mean over chains. If the sum runs past maxLag, ess gives up.
func (v spread) ess(autocovariance func(lag int) float64, maxLag int) (ess float64, done bool) {
	n, total := float64(v.length), v.within+v.between
	if v.length < 3 || !(total > 0) {
		return math.NaN(), true
	}
	correlation := func(lag int) float64 { return 1 - (v.within*n/(n-1)-autocovariance(lag))/total }
	even, odd := 1.0, correlation(1)
	sum, pair, lag := 0.0, math.Inf(1), 0
	for lag < v.length-5 && even+odd > 0 {
		pair = min(pair, even+odd)
		sum += pair
		if lag += 2; lag > maxLag {
			return 0, false
		}
		even, odd = correlation(lag), correlation(lag+1)
	}
	tau := 2*sum - 1
	switch {
	case lag == 0:
		tau = 2 // with no pair to go on, posterior counts half the draws
	case even > 0 || even+odd >= 0:
		tau += even
	}
	draws := float64(v.chains) * n
	return draws / max(tau, 1/math.Log10(draws)), true
}

// centreHalves subtracts from each half chain in x its own mean.
func (a *analyser) centreHalves(x []float64) spread {
	x = x[:a.split()]
	for k := range a.means {
		chain := x[k*a.half : (k+1)*a.half]
		// A constant chain must come out as exactly zero, which its rounded mean would not ensure.
		first := chain[0]
		vec.Affine(chain, chain, 1, -first)
		a.means[k] = first + centre(chain)
	}
	return a.spreadWithin(vec.Dot(x, x) / float64(len(x)))
}

func (a *analyser) spreadWithin(within float64) spread {
	return spread{chains: len(a.means), length: a.half, within: within, between: stat.Variance(a.means, nil)}
}

// ess gives the effective size of the half chains in x, which it overwrites.
func (a *analyser) ess(x []float64) float64 { return a.centredESS(x, a.centreHalves(x)) }

// Up to about these lags, it is cheaper to compute autocovariances one by one,
// from numbers or from bits, than all at once by Fourier transform.
const (
	directLags = 256
	bitLags    = 1024
)

func (a *analyser) centredESS(x []float64, v spread) float64 {
	ess, done := v.ess(func(lag int) (sum float64) {
		for k := range v.chains {
			chain := x[k*v.length : (k+1)*v.length]
			sum += vec.Dot(chain[:v.length-lag], chain[lag:])
		}
		return sum / float64(v.chains*v.length)
	}, directLags)
	if !done {
		all := a.fft.autocovariances(x, v.chains, v.length)
		ess, _ = v.ess(func(lag int) float64 { return all[lag] }, v.length)
	}
	return ess
}

// transformer computes autocovariances at all lags.
type transformer struct {
	plan            *fourier.FFT
	series          []float64
	spectrum, power []complex128
}

// autocovariances averages over centred chains. The result is valid until the next call.
func (t *transformer) autocovariances(x []float64, chains, length int) []float64 {
	size := 1 << bits.Len(uint(2*length-1)) // padding keeps the ends from wrapping round
	if size/4*3 >= 2*length {
		size = size / 4 * 3
	}
	if t.plan == nil || t.plan.Len() != size {
		t.plan = fourier.NewFFT(size)
	}
	t.series, t.spectrum, t.power = resize(t.series, size), resize(t.spectrum, size/2+1), resize(t.power, size/2+1)
	clear(t.series)
	clear(t.power)
	scale := 1 / (float64(size) * float64(chains*length))
	for k := range chains {
		copy(t.series, x[k*length:(k+1)*length])
		for i, c := range t.plan.Coefficients(t.spectrum, t.series) {
			t.power[i] += complex((real(c)*real(c)+imag(c)*imag(c))*scale, 0)
		}
	}
	return t.plan.Sequence(t.series, t.power)
}
