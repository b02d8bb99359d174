package dist

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Family describes one parametric family. Treat it as read-only.
type Family struct {
	// Name is the spelling that Lookup, Make and Parse take.
	Name string
	// Doc describes the family in a sentence.
	Doc string
	// Params lists the parameters in the order that Set takes them.
	Params []Param

	// Exactly one of create and build is set. The arguments of build are in
	// order, have the right ranks, and lie in their domains.
	create func() Parametric
	build  func(s spec) (Distribution, error)
	// conflict explains why Set refuses parameters that each lie in their domain.
	conflict func(params []float64) (param, message string)
	// symmetric says that negating the Real parameters, and negating and
	// swapping lower and upper, gives the distribution of -X.
	symmetric bool
}

// Param describes one parameter of a family.
type Param struct {
	Name string
	// Domain holds every element of the parameter.
	Domain Domain
	// Rank is 0 for a scalar, 1 for a vector and 2 for a matrix.
	Rank int
}

// ParamError reports a parameter that is missing, unknown or out of range.
type ParamError struct {
	Family, Param string
	// Message says what is wrong, with the parameter's name and value.
	Message string
}

func (e *ParamError) Error() string { return e.Family + ": " + e.Message }

func paramErrorf(family, param, format string, args ...any) error {
	return &ParamError{Family: family, Param: param, Message: fmt.Sprintf(format, args...)}
}

var registry []*Family

func register(f *Family) {
	registry = append(registry, f)
	slices.SortFunc(registry, func(a, b *Family) int { return strings.Compare(a.Name, b.Name) })
}

// Families lists every family, by name.
func Families() []*Family { return slices.Clone(registry) }

// Names lists all that the text of a distribution can start with: mixture, product and the families.
func Names() []string {
	names := []string{mixtureName, productName}
	for _, f := range registry {
		names = append(names, f.Name)
	}
	return names
}

// Lookup finds a family by its name.
func Lookup(name string) (*Family, bool) {
	for _, f := range registry {
		if f.Name == name {
			return f, true
		}
	}
	return nil, false
}

// Univariate reports whether the family's values are single numbers.
func (f *Family) Univariate() bool { return f.create != nil }

// New returns a member of a univariate family, or nil for a multivariate one.
// Its results mean nothing unless the last call to Set succeeded.
func (f *Family) New() Parametric {
	if !f.Univariate() {
		return nil
	}
	return f.create()
}

// Explain says why Set refuses the parameters, or returns nil if it takes them.
func (f *Family) Explain(params []float64) error {
	if !f.Univariate() {
		return fmt.Errorf("%s is not a univariate family", f.Name)
	}
	vector := f.Params[0].Rank == 1
	if !vector && len(params) != len(f.Params) {
		return fmt.Errorf("%s takes %d parameters, not %d", f.Name, len(f.Params), len(params))
	}
	for i, p := range f.Params {
		values := params
		if !vector {
			values = params[i : i+1]
		}
		if err := p.check(f.Name, values); err != nil {
			return err
		}
	}
	if f.create().Set(params) {
		return nil
	}
	param, message := f.conflict(params)
	return &ParamError{Family: f.Name, Param: param, Message: message}
}

// check reports the first value outside the parameter's domain. A matrix is square.
func (p Param) check(family string, values []float64) error {
	i := slices.IndexFunc(values, func(v float64) bool { return !p.Domain.Contains(v) })
	if i < 0 {
		return nil
	}
	name := p.Name
	switch p.Rank {
	case 1:
		name = fmt.Sprintf("%s[%d]", name, i+1)
	case 2:
		n := int(math.Sqrt(float64(len(values))))
		name = fmt.Sprintf("%s[%d,%d]", name, i/n+1, i%n+1)
	}
	return paramErrorf(family, p.Name, "%s must be %v, not %v", name, p.Domain, values[i])
}
