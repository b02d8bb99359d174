package report

import (
	"math"
	"strconv"
	"strings"
)

// undefined stands for a statistic that has no value.
const undefined = "-"

// toScale writes v down to the third significant digit of scale, which is about
// where Monte Carlo error sets in if scale is a standard deviation.
func toScale(v, scale float64) string {
	if !(scale > 0) || math.IsInf(scale, 0) {
		return significant(v, 6)
	}
	decimals := 2 - exponent(scale)
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return significant(v, 6)
	case decimals <= 7 && math.Abs(v) < 1e9:
		return fixed(v, max(decimals, 0))
	case v == 0:
		return "0"
	}
	return strconv.FormatFloat(v, 'e', min(max(exponent(v)+decimals, 1), 15), 64)
}

func exponent(v float64) int { return int(math.Floor(math.Log10(math.Abs(v)))) }

// significant writes v to at most the given number of digits, but keeps all
// those of a moderate whole part.
func significant(v float64, digits int) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return undefined
	case size >= math.Pow10(digits-1) && size < 1e9:
		return fixed(v, 0)
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', digits, 64), "+")
}

func fixed(v float64, decimals int) string {
	if math.IsNaN(v) {
		return undefined
	}
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return strings.TrimPrefix(text, "+")
}

// Count writes a number of things, such as "1 chain" or "4,000 draws".
func Count[N int | uint32 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Grouped writes a count with commas, such as 4,000.
func Grouped[N int | uint32 | uint64](n N) string {
	text := strconv.FormatUint(uint64(n), 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
