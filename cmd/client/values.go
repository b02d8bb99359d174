package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hastings/hastings/internal/names"
	"github.com/hastings/hastings/internal/spell"
)

// The functions here read a flag's text into a field of a request, for
// pflag's FlagSet.Func.

// whole reads a whole number of at least least, which may be written as 1e6.
func whole[N uint32 | uint64](field **N, least N) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseUint(text, 10, 64)
		if f, floatErr := strconv.ParseFloat(text, 64); err != nil && floatErr == nil && f == math.Floor(f) && f >= 0 && f < 1<<53 {
			n, err = uint64(f), nil
		}
		if most := ^N(0); err != nil || n < uint64(least) || n > uint64(most) {
			return fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		*field = new(N(n))
		return nil
	}
}

func number(set func(float64)) func(string) error {
	return func(text string) error {
		v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return fmt.Errorf("%q is not a number", text)
		}
		set(v)
		return nil
	}
}

// numbers reads a list such as 1,2,3. Brackets, as in a matrix, count for nothing.
func numbers(field *[]float64) func(string) error {
	return func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if err := number(func(v float64) { *field = append(*field, v) })(strings.Trim(item, "[] ")); err != nil {
				return err
			}
		}
		return nil
	}
}

// mostGridPoints is the API's limit.
const mostGridPoints = 4096

// grid reads a list of numbers, or FROM:TO:COUNT for evenly spaced ones.
func grid(field *[]float64) func(string) error {
	return func(text string) error {
		if !strings.Contains(text, ":") {
			return numbers(field)(text)
		}
		var parts []float64
		if err := numbers(&parts)(strings.ReplaceAll(text, ":", ",")); err != nil {
			return err
		}
		if len(parts) != 3 || parts[2] != math.Floor(parts[2]) || parts[2] < 2 || parts[2] > mostGridPoints {
			return fmt.Errorf("must be FROM:TO:COUNT, with a count from 2 to %d", mostGridPoints)
		}
		from, to, steps := parts[0], parts[1], parts[2]-1
		for i := 0.0; i <= steps; i++ {
			*field = append(*field, (from*(steps-i)+to*i)/steps)
		}
		return nil
	}
}

// nameList reads names such as a,b[2],c[1,2].
func nameList(field *[]string) func(string) error {
	return func(text string) error {
		items := names.Split(text)
		if len(items) == 0 {
			return errors.New("must name something")
		}
		*field = append(*field, items...)
		return nil
	}
}

// duration reads a time such as 90s or 2m, or a bare number of seconds.
func duration(field **durationpb.Duration) func(string) error {
	return func(text string) error {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		d, err := time.ParseDuration(text)
		if err != nil || d <= 0 {
			return errors.New("must be a positive time, such as 500ms, 30s or 2m")
		}
		*field = durationpb.New(d)
		return nil
	}
}

// enum is one of the API's enumerations.
type enum interface {
	~int32
	protoreflect.Enum
}

// choice reads a value of an enumeration by its spelling.
func choice[E enum](field *E, unspecified string) func(string) error {
	return func(text string) error {
		all := spellings[E](unspecified)
		i := slices.Index(all, text)
		if i < 0 {
			return fmt.Errorf("must be one of %s%s", strings.Join(all, ", "), spell.Hint(text, all))
		}
		*field = E(i)
		return nil
	}
}

// spellings lists an enumeration's values in order: METHOD_RANDOM_WALK is random-walk.
func spellings[E enum](unspecified string) []string {
	all, values := []string{unspecified}, E(0).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		_, name, _ := strings.Cut(strings.ToLower(string(values.Get(i).Name())), "_")
		all = append(all, strings.ReplaceAll(name, "_", "-"))
	}
	return all
}
