package sampler

import (
	"math"
	"slices"
)

// RejectionReport is what accept-reject sampling learns about its target.
type RejectionReport struct {
	Candidates, Accepted int
	// LogConstant is log c, where f ≤ c·h and the envelope h is normalised.
	LogConstant float64
	// Basis says why c is believed to be large enough.
	Basis Basis
}

// Basis is the ground for believing that an envelope lies above its target.
type Basis int

// The grounds for an envelope.
const (
	Searched Basis = iota // a search found no point above it
	Given                 // the caller said so, and no point was found above it
	Proved                // every point was checked, or the target's shape is known
)

// String completes the sentence "c was ...".
func (b Basis) String() string {
	return nameOf([]string{"found by search", "given", "proved"}, int(b))
}

// AcceptanceRate is the share of candidates that were kept.
func (r *RejectionReport) AcceptanceRate() float64 {
	return float64(r.Accepted) / float64(r.Candidates)
}

// LogNormaliser estimates the log of the target's integral, which is c times the
// chance of acceptance, and gives the standard error of that log. The error is
// also the relative error of the integral itself. Neither is finite before any draw.
func (r *RejectionReport) LogNormaliser() (estimate, standardError float64) {
	// That nothing was rejected does not show that nothing could be.
	missed := float64(max(1, r.Candidates-r.Accepted)) / float64(r.Candidates)
	return r.LogConstant + math.Log(r.AcceptanceRate()), math.Sqrt(missed / float64(r.Accepted))
}

// PoolReports combines the reports of a run's chains. It adds their counts, and
// keeps one of each distinct note and warning.
func PoolReports(reports []Report) Report {
	var pooled Report
	for _, r := range reports {
		pooled.Notes = appendNew(pooled.Notes, r.Notes)
		pooled.Warnings = appendNew(pooled.Warnings, r.Warnings)
		if r.Rejection == nil {
			continue
		}
		if pooled.Rejection == nil {
			pooled.Rejection = &RejectionReport{LogConstant: r.Rejection.LogConstant, Basis: r.Rejection.Basis}
		}
		pooled.Rejection.Candidates += r.Rejection.Candidates
		pooled.Rejection.Accepted += r.Rejection.Accepted
	}
	return pooled
}

func appendNew(list, more []string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
