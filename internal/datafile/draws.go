package datafile

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	chainColumn     = ".chain"
	iterationColumn = ".iteration"
)

// isCounter reports whether a column numbers the draws, as Hastings and R's posterior package do.
func isCounter(heading string) bool {
	return slices.Contains([]string{chainColumn, iterationColumn, ".draw"}, strings.ToLower(heading))
}

// counter returns the column with the given heading in any letter case, or -1.
func (s *sheet) counter(heading string) int {
	return slices.IndexFunc(s.headings, func(h string) bool { return strings.EqualFold(h, heading) })
}

// Draws are saved draws after warm-up. The zero value has no chains.
type Draws struct {
	Names []string // such as beta[1,2]
	// Chains holds each chain's draws, one after another, with a value for each
	// name. Chains can differ in length, as when a run was interrupted.
	Chains [][]float64
	// Divergent lists for each chain the draws, from 1, that followed a divergence.
	// It is nil for a chain whose file does not say.
	Divergent [][]uint64
	Notes     []string // what the user should be told

	file string
}

// Merge adds the chains of another file, which must have the same columns.
func (d *Draws) Merge(other *Draws) error {
	if d.Chains == nil {
		d.Names, d.file = other.Names, other.file
	}
	if !slices.Equal(d.Names, other.Names) {
		return &Error{File: other.file, Message: "the columns are not those of " + d.file + "; the files must come from one model"}
	}
	for _, chain := range other.Chains {
		if slices.ContainsFunc(d.Chains, func(old []float64) bool { return slices.EqualFunc(old, chain, same) }) {
			return &Error{File: other.file, Message: "a chain repeats one from an earlier file, so its draws would count twice; give each chain once"}
		}
	}
	d.Chains, d.Notes = append(d.Chains, other.Chains...), append(d.Notes, other.Notes...)
	d.Divergent = append(d.Divergent, other.Divergent...)
	return nil
}

// ReadDraws reads a CSV file of draws from Hastings or CmdStan. A file with no
// .chain column is one chain. Of CmdStan's own columns, only lp__ is kept.
func ReadDraws(name string, content []byte, opts Options) (*Draws, error) {
	r := &reader{file: name, opts: opts}
	if err := r.decode(content); err != nil {
		return nil, err
	}
	s, err := r.openSheet('#')
	if err != nil {
		return nil, err
	}
	d := &drawsReader{sheet: s, chains: map[float64]*savedChain{}}
	if err := d.readHeader(); err != nil {
		return nil, err
	}
	if err := s.eachRow(d.addRow); err != nil {
		return nil, err
	}
	if len(d.chains) == 0 {
		return nil, r.errorf(0, "the file holds no draws after warm-up")
	}
	if d.skipped > 0 {
		r.notef("the %d saved warm-up draws are left out", d.skipped)
	}
	if d.divergences > 0 {
		r.notef("%d of the transitions diverged, so the draws may be biased", d.divergences)
	}
	draws := &Draws{Names: d.names, Notes: r.notes, file: name}
	for _, number := range slices.Sorted(maps.Keys(d.chains)) {
		draws.Chains = append(draws.Chains, d.chains[number].values)
		draws.Divergent = append(draws.Divergent, d.chains[number].divergent)
	}
	return draws, nil
}

type drawsReader struct {
	*sheet
	names   []string
	kept    []int // the column of each name
	numbers []float64
	chains  map[float64]*savedChain

	chain, iteration, divergent int // columns, or -1

	warmupEnd, warmupRows int // warm-up is the rows before this line, or this many rows
	skipped, divergences  int
}

type savedChain struct {
	values    []float64
	divergent []uint64
	iteration float64 // the last so far
}

var stanIndices = pattern(`(\.\d+)+$`)

func (d *drawsReader) readHeader() error {
	fromStan := slices.Contains(d.headings, "lp__")
	seen := map[string]bool{}
	for i, name := range d.headings {
		if name == "" || isCounter(name) || fromStan && name != "lp__" && strings.HasSuffix(name, "__") {
			continue
		}
		if at := stanIndices().FindStringIndex(name); fromStan && at != nil {
			name = name[:at[0]] + "[" + strings.ReplaceAll(name[at[0]+1:], ".", ",") + "]"
		}
		if seen[name] {
			return d.errorf(d.headerLine, "there are two columns named %s", quote(name))
		}
		seen[name], d.names, d.kept = true, append(d.names, strings.ToValidUTF8(name, "\ufffd")), append(d.kept, i)
	}
	if len(d.names) == 0 {
		return d.errorf(d.headerLine, "the header names no variables")
	}
	d.numbers = make([]float64, len(d.headings))
	d.chain, d.iteration = d.counter(chainColumn), d.counter(iterationColumn)
	d.divergent = slices.IndexFunc(d.headings, func(h string) bool { return h == "divergent__" || h == ".divergent" })
	if fromStan {
		return d.findWarmup()
	}
	return nil
}

var stanSetting = pattern(`^#\s*(\w+)\s*=\s*(\w+)`)

// findWarmup reads from CmdStan's comments which rows are warm-up.
func (d *drawsReader) findWarmup() error {
	settings := map[string]string{}
	for line := range bytes.Lines(d.text) {
		if match := stanSetting().FindSubmatch(line); match != nil {
			settings[string(match[1])] = string(match[2])
		}
	}
	if method := settings["method"]; method != "" && method != "sample" {
		return d.errorf(0, "CmdStan wrote this with method %s, so it holds no Markov chain", quote(method))
	}
	if at := bytes.Index(d.text, []byte("# Adaptation terminated")); at >= 0 {
		d.warmupEnd = d.lineAt(at)
	} else if saved, _ := strconv.ParseBool(settings["save_warmup"]); saved && settings["algorithm"] != "fixed_param" {
		steps, _ := strconv.ParseFloat(settings["num_warmup"], 64)
		thin, _ := strconv.ParseFloat(settings["thin"], 64)
		d.warmupRows = int(math.Ceil(steps / max(thin, 1)))
	}
	return nil
}

func (d *drawsReader) addRow(r row) error {
	if r.line < d.warmupEnd || d.skipped < d.warmupRows {
		d.skipped++
		return nil
	}
	for i, heading := range d.headings {
		var ok bool
		d.numbers[i], ok = parseCell(r.cells[i], d.mark)
		if heading != "" && (!ok || r.cells[i] == "") || isCounter(heading) && math.IsNaN(d.numbers[i]) {
			return d.errorf(r.line, "the column %s has %s, which is not a number", quote(heading), quote(r.cells[i]))
		}
	}
	number := 1.0
	if d.chain >= 0 {
		number = d.numbers[d.chain]
	}
	chain := d.chains[number]
	if chain == nil {
		chain = &savedChain{iteration: math.Inf(-1)}
		d.chains[number] = chain
	}
	if d.iteration >= 0 {
		if d.numbers[d.iteration] <= chain.iteration {
			return d.errorf(r.line, "chain %v has iteration %v after %v; sort the rows by .iteration, and keep each run in a file of its own",
				number, d.numbers[d.iteration], chain.iteration)
		}
		chain.iteration = d.numbers[d.iteration]
	}
	for _, i := range d.kept {
		chain.values = append(chain.values, d.numbers[i])
	}
	if d.divergent >= 0 && chain.divergent == nil {
		chain.divergent = []uint64{}
	}
	if d.divergent >= 0 && d.numbers[d.divergent] == 1 {
		chain.divergent = append(chain.divergent, uint64(len(chain.values)/len(d.kept)))
		d.divergences++
	}
	return d.reserve(len(d.kept), "a draw")
}
