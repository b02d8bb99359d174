package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

var variableKinds = []struct {
	kind  pb.VariableKind
	label string
}{
	{pb.VariableKind_VARIABLE_KIND_UNKNOWN, "Unknown:   "},
	{pb.VariableKind_VARIABLE_KIND_OBSERVED, "Observed:  "},
	{pb.VariableKind_VARIABLE_KIND_DERIVED, "Derived:   "},
	{pb.VariableKind_VARIABLE_KIND_CONSTANT, "Constant:  "},
}

// Plan writes a target's variables, the columns of a draw and the way of sampling.
func Plan(out io.Writer, inspected *pb.InspectResponse) error {
	w := bufio.NewWriter(out)
	for _, k := range variableKinds {
		var variables []string
		for _, v := range inspected.Plan.GetVariables() {
			if v.Kind == k.kind {
				variables = append(variables, withRanges(v))
			}
		}
		if len(variables) > 0 {
			paragraph(w, k.label, strings.Join(variables, ", "))
		}
	}
	paragraph(w, "A draw:    ", describeColumns(inspected.Plan.GetColumns(), inspected.ColumnCount))
	fmt.Fprintln(w, "\nPlan:")
	for i, step := range inspected.Plan.GetSteps() {
		paragraph(w, fmt.Sprintf("%3d. ", i+1), step)
	}
	return w.Flush()
}

// withRanges writes a variable as a[1:3,1:2].
func withRanges(v *pb.Variable) string {
	if len(v.Dims) == 0 {
		return v.Name
	}
	var ranges []string
	for _, n := range v.Dims {
		ranges = append(ranges, fmt.Sprintf("1:%d", n))
	}
	return v.Name + "[" + strings.Join(ranges, ",") + "]"
}

// describeColumns names the columns, but only the ends of a long run from one variable.
func describeColumns(columns []*pb.Column, total uint64) string {
	var items []string
	for rest := columns; len(rest) > 0; {
		variable, _, _ := strings.Cut(rest[0].Name, "[")
		n := 1
		for n < len(rest) && strings.HasPrefix(rest[n].Name, variable+"[") {
			n++
		}
		if n > 2 {
			items, rest = append(items, rest[0].Name+" ... "+rest[n-1].Name), rest[n:]
		} else {
			items, rest = append(items, rest[0].Name), rest[1:]
		}
	}
	if total > uint64(len(columns)) {
		items = append(items, "...")
	}
	if total == 0 {
		return "no values"
	}
	return Count(total, "value") + ": " + strings.Join(items, ", ")
}

// Targets writes the catalogue, the families and the rewrites.
func Targets(out io.Writer, list *pb.ListTargetsResponse) error {
	const indent = "      "
	w := bufio.NewWriter(out)
	fmt.Fprintln(w, "Catalogue, with each parameter's default. Data come from --data or --set, and\n--bind y=A --bind X=B,C makes them from columns with other names.")
	for _, entry := range list.Entries {
		var defaults []string
		for _, p := range entry.Parameters {
			defaults = append(defaults, fmt.Sprintf("%s=%v", p.Name, p.DefaultValue))
		}
		fmt.Fprintln(w)
		paragraph(w, "  ", call(entry.Name, defaults))
		if entry.Description != "" {
			paragraph(w, indent, entry.Description)
		}
		for _, p := range entry.Parameters {
			paragraph(w, indent+"- ", p.Name+": "+p.Description)
		}
		for _, d := range entry.Data {
			indices := ""
			if len(d.Dims) > 0 {
				indices = "[" + strings.Join(d.Dims, ",") + "]"
			}
			paragraph(w, indent+"- ", "data "+d.Name+indices+": "+d.Description)
		}
	}
	fmt.Fprint(w, "\nFamilies. A univariate one also takes lower= and upper=:\n\n")
	for _, family := range list.Families {
		paragraph(w, "  ", call(family.Name, family.Parameters))
		paragraph(w, indent, family.Description)
	}
	fmt.Fprint(w, "\nThey combine as mixture(weights=[1, 2], normal(...), gamma(...)) and\nproduct(normal(...), gamma(...)).\n\n")
	paragraph(w, "Rewrites, for --without: ", strings.Join(list.Rewrites, ", "))
	return w.Flush()
}

func call(name string, args []string) string {
	if len(args) == 0 {
		return name
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
