package stattest

import "math"

// Matrix is the transition matrix of a kernel on the states 0, 1, 2, ...
type Matrix struct {
	// P[i][j] is the chance of a step from i to j. The diagonal holds the rejections.
	P [][]float64
	// Steps is the number of steps from each state on which P rests, or 0 if it is exact.
	Steps int
}

// EstimateMatrix takes the given number of steps from each state.
func EstimateMatrix(states, steps int, step func(from int) (to int)) Matrix {
	m := Matrix{P: make([][]float64, states), Steps: steps}
	for i := range m.P {
		m.P[i] = make([]float64, states)
		for range steps {
			m.P[i][step(i)] += 1 / float64(steps)
		}
	}
	return m
}

// variance is that of the estimate of a flow out of a state with the given mass.
// It allows for a rare move that was not seen.
func (m Matrix) variance(mass, flow float64) float64 {
	if m.Steps == 0 {
		return 0
	}
	n := float64(m.Steps)
	return (flow*max(0, mass-flow) + 5*mass*mass/n) / n
}

func differs(a, b, variance float64) bool { return !(math.Abs(a-b) <= MaxZ*math.Sqrt(variance)+1e-12) }

// CheckInvariant checks that πP = π, and that every state can be left.
func (m Matrix) CheckInvariant(t T, pi []float64) {
	t.Helper()
	for j := range pi {
		mass, variance := 0.0, 0.0
		for i := range pi {
			mass, variance = mass+pi[i]*m.P[i][j], variance+m.variance(pi[i], pi[i]*m.P[i][j])
		}
		if differs(mass, pi[j], variance) {
			t.Errorf("a step takes the mass of state %d from %.6f to %.6f", j, pi[j], mass)
		}
		if m.P[j][j] > 1-1e-9 {
			t.Errorf("state %d is never left", j)
		}
	}
}

// Reversible reports whether π[i]·P[i][j] = π[j]·P[j][i] throughout: detailed balance.
func (m Matrix) Reversible(pi []float64) bool {
	for i := range pi {
		for j := range i {
			// If the two flows are equal, the one out of the rarer state is the better known.
			there, back := pi[i]*m.P[i][j], pi[j]*m.P[j][i]
			flow := (there*pi[j] + back*pi[i]) / (pi[i] + pi[j])
			if differs(there, back, m.variance(pi[i], flow)+m.variance(pi[j], flow)) {
				return false
			}
		}
	}
	return true
}
