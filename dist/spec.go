package dist

import (
	"slices"
	"strconv"
	"strings"
)

// spec is the call that made a distribution, with its arguments named and in
// order. Every Distribution in this package embeds one, and never changes it.
type spec struct {
	name string
	args []Arg
	// parts are those of a mixture or product, as they were given.
	parts []Distribution
}

// specOf returns the spec of d, which is empty for a caller's own type.
func specOf(d Distribution) spec {
	if s, ok := d.(interface{ call() spec }); ok {
		return s.call()
	}
	return spec{}
}

func (s spec) call() spec { return s }

// bounds gives the arguments lower and upper, or infinities for those left out.
func (s spec) bounds() (lower, upper float64) {
	lower, upper = -inf, inf
	for _, arg := range s.args {
		switch arg.Name {
		case "lower":
			lower = arg.Values[0]
		case "upper":
			upper = arg.Values[0]
		}
	}
	return lower, upper
}

func (s spec) String() string {
	var items []string
	for _, arg := range s.args {
		items = append(items, arg.Name+"="+formatArray(arg.Dims, arg.Values))
	}
	for _, part := range s.parts {
		items = append(items, part.String())
	}
	return s.name + "(" + strings.Join(items, ", ") + ")"
}

func formatArray(dims []int, values []float64) string {
	if len(dims) == 0 {
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(values[0], 'g', -1, 64)), "+")
	}
	var items []string
	for chunk := range slices.Chunk(values, len(values)/dims[0]) {
		items = append(items, formatArray(dims[1:], chunk))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// IsSymmetric reports whether the form of d shows that X and -X have the same distribution.
func IsSymmetric(d Distribution) bool { return mirrors(specOf(d), specOf(d)) }

// mirrors reports whether b is the distribution of -X when a is that of X.
func mirrors(a, b spec) bool {
	lowerA, upperA := a.bounds()
	lowerB, upperB := b.bounds()
	if a.name != b.name || len(a.parts) != len(b.parts) || lowerA != -upperB || upperA != -lowerB {
		return false
	}
	switch a.name {
	case productName:
		return slices.EqualFunc(a.parts, b.parts, func(p, q Distribution) bool { return mirrors(specOf(p), specOf(q)) })
	case mixtureName:
		return pairOff(a, b)
	}
	f, ok := Lookup(a.name)
	if !ok || !f.symmetric {
		return false
	}
	for i, p := range f.Params {
		sign := 1.0
		if p.Domain == Real && p.Rank < 2 {
			sign = -1
		}
		same := func(x, y float64) bool { return x == sign*y }
		if !p.isBound() && !slices.EqualFunc(a.args[i].Values, b.args[i].Values, same) {
			return false
		}
	}
	return true
}

// pairOff reports whether each part of one mixture has its own mirror image, of the same weight, in the other.
func pairOff(a, b spec) bool {
	taken := make([]bool, len(b.parts))
	for i, part := range a.parts {
		j := 0
		for j < len(taken) && (taken[j] || a.args[0].Values[i] != b.args[0].Values[j] || !mirrors(specOf(part), specOf(b.parts[j]))) {
			j++
		}
		if j == len(taken) {
			return false
		}
		taken[j] = true
	}
	return true
}

// IsSimplex reports whether the coordinates of d are proportions that sum to 1.
// Its density is then that of all coordinates but the last.
func IsSimplex(d Distribution) bool {
	s := specOf(d)
	return s.name == dirichletName || s.name == mixtureName && IsSimplex(s.parts[0])
}
