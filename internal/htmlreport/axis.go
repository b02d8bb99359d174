package htmlreport

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hastings/hastings/internal/special"
)

// scale maps values to evenly spaced units.
type scale interface {
	forward(v float64) float64
	// ticks gives about n round values between two others.
	ticks(from, to float64, n int) []float64
	// remark tells the reader of a scale that is not linear.
	remark() string
}

type linearScale struct{}

func (linearScale) forward(v float64) float64 { return v }
func (linearScale) remark() string            { return "" }

func (linearScale) ticks(from, to float64, n int) []float64 { return multiples(from, to, n, 0) }

// multiples gives about n multiples of a round step, which is at least the given one.
func multiples(from, to float64, n int, least float64) (ticks []float64) {
	step := max(roundStep(to/float64(n)-from/float64(n)), least)
	for i, first := 0.0, math.Ceil(from/step); i <= float64(2*n) && (first+i)*step <= to; i++ {
		ticks = append(ticks, (first+i)*step)
	}
	return ticks
}

// roundStep is the nearest of 1, 2 and 5 times a power of ten.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, m := range [][2]float64{{1.42, 1}, {3.2, 2}, {7.1, 5}} {
		if step < m[0]*power {
			return m[1] * power
		}
	}
	return 10 * power
}

type logScale struct{}

// forward goes by way of Log2, which unlike Log is right for subnormal numbers.
func (logScale) forward(v float64) float64 { return math.Log2(v) * math.Ln2 / math.Ln10 }
func (logScale) remark() string            { return "log scale" }

func (s logScale) ticks(from, to float64, n int) (ticks []float64) {
	low, high := s.forward(from), s.forward(to)
	step := math.Max(roundStep((high-low)/float64(n)), 1)
	for power := math.Floor(low/step) * step; power <= high+1e-9; power += step {
		if ticks = append(ticks, math.Pow10(int(power))); 2*(high-low) < float64(n) {
			ticks = append(ticks, 3*math.Pow10(int(power)))
		}
	}
	return slices.DeleteFunc(ticks, func(v float64) bool { return v < from || v > to })
}

// tailScale is linear within a unit of its centre, and logarithmic beyond.
type tailScale struct{ centre, unit float64 }

func (s tailScale) forward(v float64) float64 {
	return math.Asinh(clamp((v-s.centre)/s.unit, -math.MaxFloat64, math.MaxFloat64))
}

func (tailScale) remark() string { return "tails compressed" }

func (s tailScale) ticks(from, to float64, n int) (ticks []float64) {
	step := math.Ceil((s.forward(to) - s.forward(from)) / math.Ln10 / float64(n+1))
	for power := -math.Floor(308/step) * step; power <= 308; power += step {
		tick := s.centre
		if power != 0 {
			tick += math.Copysign(s.unit*math.Pow10(int(math.Abs(power))), power)
		}
		if from <= tick && tick <= to {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// axis places values along one side of a plot.
type axis struct {
	scale scale
	// low and high are the ends, in the scale's units.
	low, high float64
	Ticks     []tick
	// offset has been taken from each tick's label, if they would be too long.
	offset float64
}

type tick struct {
	// At is the distance along the axis, from 0 to 1.
	At    float64
	Label string
}

// newAxis runs from one value to another, with about the given number of ticks,
// and a margin at each end as a share of its length.
func newAxis(s scale, from, to float64, ticks int, margin float64) axis {
	if from == to {
		half := max(math.Abs(from)/2, 1e-300)
		if from == 0 {
			half = 1
		}
		from, to = from-half, to+half
	}
	a := axis{scale: s, low: s.forward(from), high: s.forward(to)}
	pad := a.high*margin - a.low*margin
	a.low, a.high = max(a.low-pad, -math.MaxFloat64), min(a.high+pad, math.MaxFloat64)
	if s == (linearScale{}) {
		from, to = a.low, a.high // so that a bound, which the draws only approach, gets its tick
	}
	values := s.ticks(from, to, ticks)
	for more := ticks + 1; len(values) < 2 && more < 3*ticks; more++ {
		values = s.ticks(from, to, more)
	}
	if len(values) > 0 && to-from < 1e-4*math.Abs(from) {
		a.offset = slices.MinFunc(values, func(a, b float64) int { return len(number(a, 15)) - len(number(b, 15)) })
	}
	for _, v := range values {
		label := number(v, 7)
		if a.offset != 0 {
			label = number(v-a.offset, 2)
		}
		a.Ticks = append(a.Ticks, tick{a.at(v), label})
	}
	return a
}

// countAxis is a linear axis with ticks at whole numbers only.
func countAxis(from, to float64, ticks int, margin float64) axis {
	return newAxis(countScale{}, from, to, ticks, margin)
}

type countScale struct{ linearScale }

func (countScale) ticks(from, to float64, n int) []float64 { return multiples(from, to, n, 1) }

func (a axis) at(v float64) float64 {
	if length := a.high - a.low; special.IsFinite(length) {
		return (a.scale.forward(v) - a.low) / length
	}
	return (a.scale.forward(v)/2 - a.low/2) / (a.high/2 - a.low/2)
}

// spaced gives the ticks, less the labels that would collide on an axis with
// room for so many characters.
func (a axis) spaced(room float64) []tick {
	ticks, taken := slices.Clone(a.Ticks), math.Inf(-1)
	for i, t := range ticks {
		half := (float64(utf8.RuneCountInString(t.Label)) + 0.5) / 2 / room
		if t.At-half < taken {
			ticks[i].Label = ""
		} else {
			taken = t.At + half
		}
	}
	return ticks
}

// Remark says what is unusual about the axis.
func (a axis) Remark() string {
	if a.offset != 0 {
		return strings.TrimPrefix(a.scale.remark()+", measured from "+number(a.offset, 15), ", ")
	}
	return a.scale.remark()
}

// number writes v briefly, to at most the given number of digits.
func number(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	text := strconv.FormatFloat(v, 'e', digits-1, 64)
	mantissa, power, _ := strings.Cut(text, "e")
	exponent, _ := strconv.Atoi(power)
	if strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if exponent >= -4 && exponent < 6 || digits > 7 && exponent > 0 && exponent < 15 {
		rounded, _ := strconv.ParseFloat(text, 64)
		text = strconv.FormatFloat(rounded, 'f', -1, 64)
	} else {
		text = fmt.Sprintf("%se%d", mantissa, exponent)
	}
	return strings.Replace(text, "-", "−", 2)
}

func percent(share float64) string { return number(100*share, 2) + "%" }

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }
