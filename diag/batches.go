package diag

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/vec"
)

// sums adds up deviations from an origin, and their squares.
type sums struct{ first, second float64 }

func (s sums) plus(t sums) sums { return sums{s.first + t.first, s.second + t.second} }

// about moves the origin of sums over n draws up by shift.
func (s sums) about(shift, n float64) sums {
	return sums{s.first - n*shift, s.second - shift*(2*s.first-n*shift)}
}

// batches keeps sums over consecutive batches of one chain's draws. When there
// are too many it merges neighbours, so it accounts for every draw in bounded
// memory. The sums do not depend on how the draws are divided between calls.
type batches struct {
	draws int
	size  int // draws in a batch; the last may have fewer
	most  int // an even number of batches
	// origins holds each value's first draw, about which its sums do not cancel.
	origins []float64
	sums    []sums // by batch, then by value
}

const mostBatches = 256

// add takes rows of the given width, and from each the elements at columns.
func (b *batches) add(rows []float64, width int, columns []int) {
	values := len(columns)
	if b.draws == 0 && len(rows) > 0 {
		b.origins = make([]float64, values)
		for j, column := range columns {
			b.origins[j] = rows[column]
		}
	}
	for len(rows) > 0 {
		if b.draws == b.size*b.most {
			b.merge()
		}
		filled := b.draws % b.size
		if filled == 0 {
			b.sums = append(b.sums, make([]sums, values)...)
		}
		n := min(b.size-filled, len(rows)/width)
		part, open := rows[:n*width], b.sums[len(b.sums)-values:]
		for j, column := range columns {
			s, origin := open[j], b.origins[j]
			for i := column; i < len(part); i += width {
				d := part[i] - origin
				s.first += d
				s.second += d * d
			}
			open[j] = s
		}
		b.draws += n
		rows = rows[len(part):]
	}
}

func (b *batches) merge() {
	values, count := len(b.origins), ceilDiv(b.draws, b.size)
	for j := range values {
		for i := 0; i < count; i += 2 {
			s := b.sums[i*values+j]
			if i+1 < count {
				s = s.plus(b.sums[(i+1)*values+j])
			}
			b.sums[i/2*values+j] = s
		}
	}
	b.sums = b.sums[:ceilDiv(count, 2)*values]
	b.size *= 2
}

// total sums value j, about origin, over the draws from start to just before
// end. Each of those is the edge of a batch.
func (b *batches) total(j, start, end int, origin float64) (s sums) {
	for i := start / b.size; i*b.size < end; i++ {
		s = s.plus(b.sums[i*len(b.origins)+j])
	}
	return s.about(origin-b.origins[j], float64(end-start))
}

// batchMoments sets the mean and sd of value j, and their errors, from up to
// limit draws of each chain. The limit must not divide a batch, nor a chain be empty.
func (a *analyser) batchMoments(s *Stats, chains []*batches, j, limit int) {
	origin := chains[0].origins[j]
	var all sums
	n, longest := 0.0, 0
	for _, b := range chains {
		draws := min(b.draws, limit)
		all = all.plus(b.total(j, 0, draws, origin))
		n += float64(draws)
		longest = max(longest, draws)
	}
	s.Mean = origin + all.first/n
	variance := max(all.about(all.first/n, n).second/n, 0)
	s.SD = math.Sqrt(variance * n / (n - 1))

	// A chain that lags far behind would leave too few batches in common.
	chains = slices.DeleteFunc(slices.Clone(chains), func(b *batches) bool { return b.draws < longest/8 })
	size, draws := 1, longest
	for _, b := range chains {
		size, draws = max(size, b.size), min(draws, b.draws)
	}
	a.reset(len(chains), draws/size)
	errorOfMean := func(of func(sums) float64) float64 {
		if a.half < 3 || !(variance > 0) {
			return math.NaN()
		}
		for k, b := range chains {
			for i := range a.draws {
				a.y[i] = of(b.total(j, i*size, (i+1)*size, s.Mean)) / float64(size)
			}
			a.load(k, a.y, 1)
		}
		centre(a.x)
		count := float64(len(a.x))
		varianceOfBatch := vec.Dot(a.x, a.x) / (count - 1)
		// The means of long batches can hardly be antithetic, so an estimate that says they are is noise.
		tau := max(count/a.ess(a.x), 1-2/float64(size))
		return math.Sqrt(varianceOfBatch * tau * float64(size) / n)
	}
	sd := math.Sqrt(variance)
	s.MeanError = sd * errorOfMean(func(t sums) float64 { return t.first / sd })
	s.SDError = sd / 2 * errorOfMean(func(t sums) float64 { return t.second / variance })
}
