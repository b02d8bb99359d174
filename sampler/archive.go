package sampler

import (
	"errors"
	"math"
)

// Archive saves or restores the state of a chain as a list of numbers. A kernel
// visits its fields in one fixed order, so that a single method does both.
//
// What is restored may have been tampered with. Sizes therefore come from the
// kernel and never from the archive, and counts are checked against their range.
type Archive struct {
	values    []float64
	restoring bool
	damaged   bool
}

// ErrDamagedState means that saved state does not fit the chain it was given to.
var ErrDamagedState = errors.New("the saved state does not fit this target and sampler")

// Save returns the numbers that persist visits.
func Save(persist func(*Archive)) []float64 {
	var a Archive
	persist(&a)
	return a.values
}

// Restore hands saved numbers back to persist.
func Restore(persist func(*Archive), saved []float64) error {
	a := Archive{values: saved, restoring: true}
	persist(&a)
	if a.damaged || len(a.values) > 0 {
		return ErrDamagedState
	}
	return nil
}

// Restoring reports whether the fields are being overwritten, after which a
// kernel rebuilds what it derives from them.
func (a *Archive) Restoring() bool { return a.restoring }

// Floats visits a slice, whose length does not change.
func (a *Archive) Floats(v []float64) {
	switch {
	case !a.restoring:
		a.values = append(a.values, v...)
	case len(a.values) < len(v):
		a.damaged = true
	default:
		a.values = a.values[copy(v, a.values):]
	}
}

// Float visits a number.
func (a *Archive) Float(v *float64) {
	one := [1]float64{*v}
	a.Floats(one[:])
	*v = one[0]
}

// Holds reports whether so many rows of numbers can be visited. A size that comes
// from the archive must pass this before anything is allocated for it.
func (a *Archive) Holds(rows, width int) bool {
	a.damaged = a.damaged || a.restoring && float64(rows)*float64(width) > float64(len(a.values))
	return !a.restoring || !a.damaged
}

// list visits a slice of any length.
func (a *Archive) list(v *[]float64) {
	n := len(*v)
	if a.Count(&n, math.MaxInt); a.restoring && a.Holds(n, 1) {
		*v = make([]float64, n)
	}
	a.Floats(*v)
}

// Count visits an integer from 0 to most.
func (a *Archive) Count(v *int, most int) {
	f := float64(*v)
	a.Float(&f)
	if f != math.Floor(f) || f < 0 || f > min(float64(most), 1<<53) {
		a.damaged = true
		return
	}
	*v = int(f)
}

// Bool visits a flag.
func (a *Archive) Bool(v *bool) {
	n := 0
	if *v {
		n = 1
	}
	a.Count(&n, 1)
	*v = n == 1
}
