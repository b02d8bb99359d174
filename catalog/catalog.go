// Package catalog holds the targets that a server offers by name: test
// densities, ready models, and whatever a program or an operator adds.
package catalog

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// Entry is a named target, or a recipe for one.
type Entry struct {
	Name        string
	Description string
	Parameters  []Parameter
	// Data lists the arrays that a request must carry, and OptionalData the others
	// that Build may read. It is given no more, as clients keep the rest to themselves.
	Data         []Input
	OptionalData []string
	// Monitors names the values to send if a request names none. If it is empty,
	// they are the target's unknowns.
	Monitors []string
	// Build makes the target. It is given a valid value for every parameter, and
	// may be called concurrently.
	Build func(ctx context.Context, args Args) (sampler.Target, error)
}

// Parameter is a number that a request may set.
type Parameter struct {
	Name        string
	Description string
	Default     float64
	Domain      Domain
}

// Domain is the set of values that a parameter may take. The zero value allows
// any finite number.
type Domain struct {
	Words    string // completes "must be ..."
	Contains func(value float64) bool
}

// Above is the domain of the finite numbers above lower.
func Above(lower float64) Domain {
	return Domain{fmt.Sprintf("above %v", lower), func(v float64) bool { return v > lower && !math.IsInf(v, 1) }}
}

// Between is the domain of the numbers strictly between lower and upper.
func Between(lower, upper float64) Domain {
	return Domain{fmt.Sprintf("strictly between %v and %v", lower, upper), func(v float64) bool { return v > lower && v < upper }}
}

// Whole is the domain of the integers from least to most.
func Whole(least, most int) Domain {
	return Domain{fmt.Sprintf("a whole number from %d to %d", least, most), func(v float64) bool {
		return v == math.Floor(v) && v >= float64(least) && v <= float64(most)
	}}
}

var finite = Domain{"finite", func(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }}

// Input is an array that an entry needs.
type Input struct {
	Name        string
	Description string
	// Dims names each dimension. Those that share a name, other than "", must have one length.
	Dims []string
}

// Args is what a request gives to an entry.
type Args struct {
	Parameters map[string]float64
	Data       map[string]sampler.Array
	// Limits bounds the size of a model.
	Limits model.Limits
	// unread holds the rest of the data, whose names and shapes can show a misspelling.
	unread map[string]sampler.Array
}

// Catalog is a set of entries. Once filled, it is safe for concurrent use. Its
// zero value is empty.
type Catalog struct {
	entries map[string]Entry
}

// New returns a catalogue of the test densities and the ready models.
func New() *Catalog {
	var c Catalog
	for _, entry := range densities() {
		mustBeValid(c.Register(entry))
	}
	mustBeValid(c.loadModels(readyModels, "models"))
	return &c
}

func mustBeValid(err error) {
	if err != nil {
		panic("catalog: a built-in entry is invalid: " + err.Error())
	}
}

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// Register adds an entry under a name that no other entry or family has.
func (c *Catalog) Register(entry Entry) error {
	_, taken := c.entries[entry.Name]
	switch {
	case !validName.MatchString(entry.Name):
		return fmt.Errorf("the name %q must start with a letter, and hold only letters, digits and underscores", entry.Name)
	case taken || slices.Contains(dist.Names(), entry.Name):
		return fmt.Errorf("the name %s is taken", entry.Name)
	case entry.Build == nil:
		return fmt.Errorf("the entry %s has no Build function", entry.Name)
	}
	if c.entries == nil {
		c.entries = map[string]Entry{}
	}
	c.entries[entry.Name] = entry
	return nil
}

// RegisterTarget adds a target that has neither parameters nor data.
func (c *Catalog) RegisterTarget(name, description string, target sampler.Target) error {
	return c.Register(Entry{Name: name, Description: description, Build: func(context.Context, Args) (sampler.Target, error) {
		return target, nil
	}})
}

// Lookup finds an entry by its name.
func (c *Catalog) Lookup(name string) (Entry, bool) {
	entry, found := c.entries[name]
	return entry, found
}

// Names lists the entries in alphabetical order.
func (c *Catalog) Names() []string { return slices.Sorted(maps.Keys(c.entries)) }

// Target checks what a request gives, fills in the defaults, and builds the target.
func (e Entry) Target(ctx context.Context, args Args) (target sampler.Target, err error) {
	if args.Parameters, err = e.completeParameters(args.Parameters); err != nil {
		return nil, err
	}
	if args.Data, err = e.shapeData(args.Data); err != nil {
		return nil, err
	}
	args.unread = map[string]sampler.Array{}
	for name, array := range args.Data {
		if !e.reads(name) {
			args.unread[name] = array
			delete(args.Data, name)
		}
	}
	return e.Build(ctx, args)
}

func (e Entry) reads(name string) bool {
	return slices.Contains(e.OptionalData, name) || slices.ContainsFunc(e.Data, func(input Input) bool { return input.Name == name })
}

func (e Entry) completeParameters(given map[string]float64) (map[string]float64, error) {
	values := map[string]float64{}
	var names []string
	for _, p := range e.Parameters {
		value, isGiven := given[p.Name]
		if p.Domain.Contains == nil {
			p.Domain = finite
		}
		if !isGiven {
			value = p.Default
		} else if !p.Domain.Contains(value) {
			return nil, sampler.Refuse("target", "%s: %s must be %s, not %v", e.Name, p.Name, p.Domain.Words, value)
		}
		values[p.Name], names = value, append(names, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := values[name]; !known {
			return nil, sampler.Refuse("target", "%s(%s) has no parameter %s%s", e.Name, strings.Join(names, ", "), name, spell.Hint(name, names))
		}
	}
	return values, nil
}

// shapeData checks that the inputs are there, and gives each its stated rank:
// a file cannot always tell a scalar from a vector, or a vector from one column.
func (e Entry) shapeData(given map[string]sampler.Array) (map[string]sampler.Array, error) {
	names := slices.Sorted(maps.Keys(given))
	for _, p := range e.Parameters {
		if _, misplaced := given[p.Name]; misplaced {
			return nil, sampler.Refuse("data", "%s is a parameter; give it as %s(%s=...)", p.Name, e.Name, p.Name)
		}
	}
	if len(names) > 0 && len(e.Data)+len(e.OptionalData) == 0 {
		return nil, sampler.Refuse("data", "%s takes no data, but %s is given", e.Name, names[0])
	}
	data := map[string]sampler.Array{}
	maps.Copy(data, given)
	type extent struct {
		length int
		input  string
	}
	extents := map[string]extent{}
	for _, input := range e.Data {
		array, found := data[input.Name]
		rank := len(input.Dims)
		switch {
		case !found && len(names) == 0:
			return nil, sampler.Refuse("data", "%s needs %s (%s), but no data are given", e.Name, input.Name, input.Description)
		case !found:
			return nil, sampler.Refuse("data", "%s needs %s (%s), but the data hold only %s", e.Name, input.Name, input.Description, strings.Join(names, ", "))
		case len(array.Dims) > rank && len(array.Values) != 1:
			return nil, sampler.Refuse("data", "%s (%s) must be %s, but has dimensions %v", input.Name, input.Description, shapeName(rank), array.Dims)
		}
		array.Dims = slices.Concat(array.Dims, slices.Repeat([]int{1}, rank))[:rank]
		data[input.Name] = array
		for i, name := range input.Dims {
			if first, seen := extents[name]; seen && name != "" && first.length != array.Dims[i] {
				return nil, sampler.Refuse("data", "%s and %s must agree in their dimension %s, but have %d and %d", first.input, input.Name, name, first.length, array.Dims[i])
			}
			extents[name] = extent{array.Dims[i], input.Name}
		}
	}
	return data, nil
}

func shapeName(rank int) string {
	if names := []string{"a single number", "a vector", "a matrix"}; rank < len(names) {
		return names[rank]
	}
	return fmt.Sprintf("an array of %d dimensions", rank)
}
