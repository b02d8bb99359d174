package htmlreport

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

const (
	pairedValues = 5
	// suspectValues of those are chosen for where their divergent draws lie.
	suspectValues = 2
	// Each panel shows at most this many ordinary draws, and this many divergent ones.
	pairedDraws     = 1000
	pairedDivergent = 400
	// jitter is the most that an integer is moved, to tell its draws apart.
	jitter = 0.25
)

// pairs is the lower triangle of a matrix of scatter plots.
type pairs struct {
	Rows                   [][]*plot
	Jittered               bool
	Sides                  []side
	Shown, Draws           int
	Divergent, Divergences int
}

// suspects picks the values whose divergent draws lie furthest to one side.
func (r *Record) suspects(values []*pb.Statistics, columns map[string]int) []*pb.Statistics {
	if r.divergences() == 0 {
		return nil
	}
	values = slices.DeleteFunc(slices.Clone(values), func(v *pb.Statistics) bool { return !(v.Sd > 0) })
	shifts := map[*pb.Statistics]int{}
	for _, v := range values {
		j := columns[v.Name]
		var divergent []float64
		for k := range r.chains {
			divergent = append(divergent, r.chains[k].column(r.chains[k].divergent, j)...)
		}
		slices.Sort(divergent)
		median, balance := divergent[len(divergent)/2], 0
		for k := range r.chains {
			for draws, i := r.chains[k].first, j; i < len(draws); i += len(r.columns) {
				balance += cmp.Compare(draws[i], median)
			}
		}
		shifts[v] = max(balance, -balance)
	}
	slices.SortStableFunc(values, func(a, b *pb.Statistics) int { return shifts[b] - shifts[a] })
	return values[:min(len(values), suspectValues)]
}

func (r *Record) divergences() (total int) {
	for k := range r.chains {
		total += r.chains[k].divergences
	}
	return total
}

// newPairs plots the first few values against each other. It returns nil if there are not two.
func newPairs(values []*value, divergences int) *pairs {
	values = values[:min(len(values), pairedValues)]
	if len(values) < 2 {
		return nil
	}
	p := &pairs{Draws: values[0].draws, Divergences: divergences}
	for i, v := range values {
		s := newSide(v, divergences > 0)
		var row []*plot
		for j, across := range p.Sides {
			panel := &plot{Kind: "pair", Title: figure(stat.Correlation(across.ranks, s.ranks, nil), 2), X: across.axis, Y: s.axis}
			panel.add(layer{Shape: dots, Class: "draws", x: across.draws, y: s.draws})
			if len(s.divergent) > 0 {
				panel.add(layer{Shape: dots, Class: "halo", x: across.divergent, y: s.divergent})
				panel.add(layer{Shape: dots, Class: "divergent", x: across.divergent, y: s.divergent})
			}
			if i < len(values)-1 {
				panel.X.Ticks = unlabelled(panel.X.Ticks)
			}
			if j > 0 {
				panel.Y.Ticks = unlabelled(panel.Y.Ticks)
			}
			row = append(row, panel)
		}
		if p.Sides = append(p.Sides, s); i > 0 {
			p.Rows = append(p.Rows, row)
		}
		p.Shown, p.Divergent, p.Jittered = len(s.draws), len(s.divergent), p.Jittered || s.scale == countScale{}
	}
	return p
}

// side is one value's part in the panels.
type side struct {
	Name string
	axis
	draws, ranks, divergent []float64
}

func newSide(v *value, diverged bool) side {
	s := side{Name: v.Name}
	for _, c := range v.chains {
		s.draws, s.divergent = append(s.draws, c.kept...), append(s.divergent, c.column(c.divergent, v.column)...)
	}
	s.draws, s.divergent = evenly(s.draws, pairedDraws), evenly(s.divergent, pairedDivergent)
	for _, x := range s.draws {
		s.ranks = append(s.ranks, v.rank(x))
	}
	scale := v.fullScale()
	if diverged && v.spansFactor(50, 0.001) {
		scale = logScale{} // which opens up the neck of a funnel
	}
	if s.axis = v.fullAxis(scale, 3, 0.05); s.scale == (countScale{}) {
		rng := rand.New(rand.NewPCG(1, uint64(v.column)))
		for i := range s.draws {
			s.draws[i] += jitter * (2*rng.Float64() - 1)
		}
	}
	return s
}

// evenly picks at most n evenly spaced elements.
func evenly[T any](all []T, n int) []T {
	picked := make([]T, min(n, len(all)))
	for i := range picked {
		picked[i] = all[i*len(all)/len(picked)]
	}
	return picked
}

func unlabelled(ticks []tick) []tick {
	ticks = slices.Clone(ticks)
	for i := range ticks {
		ticks[i].Label = ""
	}
	return ticks
}
