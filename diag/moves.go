package diag

import (
	"fmt"
	"math"
)

// Moves tallies one chain's steps after warm-up, whether or not they were kept.
type Moves struct {
	Steps, Accepted int
	// Divergent and Saturated count the NUTS trajectories that diverged, and that
	// reached the greatest tree depth allowed. Deepest is the greatest depth seen.
	Divergent, Saturated, Deepest int

	acceptance           float64
	trajectories, depths int
	energy               running
	lastEnergy, jumps    float64
}

// Add counts a step that had the given probability of being accepted.
func (m *Moves) Add(acceptance float64, accepted bool) {
	m.Steps++
	m.acceptance += acceptance
	moved := 0
	if accepted {
		moved = 1
	}
	m.Accepted += moved
}

// AddExact records some steps that were exact draws.
func (m *Moves) AddExact(steps int) {
	m.Steps, m.Accepted, m.acceptance = m.Steps+steps, m.Accepted+steps, m.acceptance+float64(steps)
}

// AddTrajectory records more about a step that NUTS took.
func (m *Moves) AddTrajectory(depth int, saturated, divergent bool, energy float64) {
	if m.trajectories > 0 {
		m.jumps += (energy - m.lastEnergy) * (energy - m.lastEnergy)
	}
	m.energy.add(energy, m.trajectories == 0)
	m.lastEnergy = energy
	m.trajectories++
	m.depths += depth
	m.Deepest = max(m.Deepest, depth)
	if saturated {
		m.Saturated++
	}
	if divergent {
		m.Divergent++
	}
}

// AcceptanceRate is the mean probability of acceptance, or NaN before the first step.
func (m Moves) AcceptanceRate() float64 { return m.acceptance / float64(m.Steps) }

// MeanTreeDepth is NaN unless NUTS ran.
func (m Moves) MeanTreeDepth() float64 { return float64(m.depths) / float64(m.trajectories) }

// EBFMI is the estimated Bayesian fraction of missing information (Betancourt,
// 2016): the squared jumps in energy over its squared deviations from its mean.
// It is NaN unless NUTS ran.
func (m Moves) EBFMI() float64 {
	n := float64(m.trajectories)
	return m.jumps / m.energy.about(m.energy.first/n, n).second
}

const (
	// Divergences are persistent above this share of the steps, and this count.
	persistentShare = 0.01
	persistentCount = 5
	saturatedShare  = 0.05
	lowEBFMI        = 0.3
)

// JudgeMoves returns the warnings that the steps of a run's chains call for.
func JudgeMoves(chains []Moves) []Warning {
	var all Moves
	frozen, leastEBFMI := 0, math.Inf(1)
	for _, m := range chains {
		all.Steps += m.Steps
		all.Divergent += m.Divergent
		all.Saturated += m.Saturated
		all.Deepest = max(all.Deepest, m.Deepest)
		if m.Steps >= leastDraws && m.Accepted == 0 && m.AcceptanceRate() < 0.5 {
			frozen++
		}
		if m.trajectories >= leastDraws && m.EBFMI() < leastEBFMI {
			leastEBFMI = m.EBFMI()
		}
	}
	var warnings []Warning
	if frozen > 0 {
		warnings = append(warnings, Warning{Kind: Stuck, Grave: true, Message: fmt.Sprintf(
			"In %d of the %d chains no move was ever accepted. Try a proposal nearer to the target's scale, or let warm-up tune one.",
			frozen, len(chains))})
	}
	if share := float64(all.Divergent) / float64(all.Steps); share > 0 {
		grave, effect := share > persistentShare && all.Divergent >= persistentCount, "So few may do no harm."
		if grave {
			effect = "The chains are missing a sharply curved part of the target, so the estimates are biased."
		}
		warnings = append(warnings, Warning{Kind: Divergences, Grave: grave, Message: fmt.Sprintf(
			"%d of %d steps diverged. %s Try a higher target acceptance, a non-centred form or tighter priors on scales.",
			all.Divergent, all.Steps, effect)})
	}
	if float64(all.Saturated) > saturatedShare*float64(all.Steps) {
		warnings = append(warnings, Warning{Kind: TreeDepth, Message: fmt.Sprintf(
			"%d of %d steps were cut short at tree depth %d, which is slow but not wrong. "+
				"Try a dense metric, centred predictors or a greater depth.", all.Saturated, all.Steps, all.Deepest)})
	}
	if leastEBFMI < lowEBFMI {
		warnings = append(warnings, Warning{Kind: LowEBFMI, Message: fmt.Sprintf(
			"E-BFMI is %.2f in the worst chain, below %g, so the tails may be poorly explored. "+
				"Try a non-centred form, or priors with lighter tails.", leastEBFMI, lowEBFMI)})
	}
	return warnings
}
