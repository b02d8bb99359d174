package dist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hastings/hastings/internal/spell"
)

// Limits on what Make, Parse, Mixture and Product accept.
const (
	// MaxDim is the largest dimension of a distribution.
	MaxDim = 10_000
	// MaxMatrixOrder is the most rows that a matrix parameter may have.
	MaxMatrixOrder = 1_000
	// MaxParts is the most families in a mixture or product, counting nested ones.
	MaxParts = 1_000
	// MaxDepth is how deeply mixtures and products may nest.
	MaxDepth = 16
	// MaxText is the most bytes that Parse and ParseCall read.
	MaxText = 8 << 20
)

// Arg is the value of one parameter.
type Arg struct {
	// Name is empty for an argument given by position.
	Name string
	// Dims is empty for a scalar.
	Dims []int
	// Values holds the elements, by row.
	Values []float64
}

var (
	boundParams = []Param{{Name: "lower"}, {Name: "upper"}}
	rankNames   = [...]string{"a single number", "a vector such as [1, 2]", "a square matrix such as [[1, 0], [0, 1]]"}
)

// Make returns the member of the named family that has the given parameters. A
// univariate family also takes lower and upper, which truncate it.
func Make(name string, args []Arg) (Distribution, error) {
	f, ok := Lookup(name)
	if !ok {
		return nil, fmt.Errorf("unknown family %.60q%s", name, spell.Hint(name, Names()))
	}
	optional := boundParams
	if !f.Univariate() || f.Params[0].isBound() {
		optional = nil
	}
	args, err := bind(name, f.Params, optional, args)
	if err != nil {
		return nil, err
	}
	s := spec{name: name, args: args}
	var params []float64
	for i, p := range f.Params {
		if err := p.check(name, args[i].Values); err != nil {
			return nil, err
		}
		params = append(params, args[i].Values...)
	}
	if !f.Univariate() {
		return f.build(s)
	}
	d := f.New()
	if !d.Set(params) {
		return nil, f.Explain(params)
	}
	return newScalar(s, d)
}

func (p Param) isBound() bool { return p.Name == "lower" || p.Name == "upper" }

// bind names the arguments, checks their shapes and copies them into the order of the parameters.
func bind(family string, required, optional []Param, args []Arg) ([]Arg, error) {
	params := slices.Concat(required, optional)
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	takes := "; the parameters are " + strings.Join(names, ", ")
	if len(params) == 0 {
		takes = "; there are none"
	}
	bound := make([]Arg, len(params))
	for position, arg := range args {
		i := slices.Index(names, arg.Name)
		switch {
		case arg.Name == "" && position > 0 && args[position-1].Name != "":
			return nil, fmt.Errorf("%s: argument %d needs a name, as it follows a named one", family, position+1)
		case arg.Name == "" && position >= len(required):
			return nil, fmt.Errorf("%s: argument %d needs a name%s", family, position+1, takes)
		case arg.Name == "":
			i = position
		case i < 0:
			return nil, paramErrorf(family, arg.Name, "unknown parameter %.60q%s", arg.Name, cmp.Or(spell.Hint(arg.Name, names), takes))
		case bound[i].Name != "":
			return nil, paramErrorf(family, arg.Name, "%s is given twice", arg.Name)
		}
		if err := params[i].checkShape(family, arg); err != nil {
			return nil, err
		}
		bound[i] = Arg{Name: names[i], Dims: slices.Clone(arg.Dims), Values: slices.Clone(arg.Values)}
	}
	for i, p := range required {
		if bound[i].Name == "" {
			return nil, paramErrorf(family, p.Name, "%s is missing%s", p.Name, takes)
		}
	}
	return slices.DeleteFunc(bound, func(a Arg) bool { return a.Name == "" }), nil
}

func (p Param) checkShape(family string, arg Arg) error {
	if len(arg.Dims) != p.Rank || p.Rank == 2 && arg.Dims[0] != arg.Dims[1] {
		return paramErrorf(family, p.Name, "%s must be %s, not %s", p.Name, rankNames[p.Rank], describeShape(arg.Dims))
	}
	size, limit := 1, MaxDim
	if p.Rank == 2 {
		limit = MaxMatrixOrder
	}
	for _, n := range arg.Dims {
		if n < 1 || n > limit {
			return paramErrorf(family, p.Name, "%s is %s, but its size must be from 1 to %d", p.Name, describeShape(arg.Dims), limit)
		}
		size *= n
	}
	if size != len(arg.Values) {
		return paramErrorf(family, p.Name, "%s is %s, but has %d values", p.Name, describeShape(arg.Dims), len(arg.Values))
	}
	return nil
}

func describeShape(dims []int) string {
	switch len(dims) {
	case 0:
		return rankNames[0]
	case 1:
		return fmt.Sprintf("a vector of length %d", dims[0])
	case 2:
		return fmt.Sprintf("a %d by %d matrix", dims[0], dims[1])
	}
	return fmt.Sprintf("an array of %d dimensions", len(dims))
}
