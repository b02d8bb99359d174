package report

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// Progress is one line that follows a run. It shows only on a terminal.
type Progress struct {
	out      io.Writer
	terminal *os.File
	request  *pb.SampleRequest
	mu       sync.Mutex
	shown    int // the length of the line on show
}

// NewProgress returns the progress line of a request.
func NewProgress(w io.Writer, request *pb.SampleRequest) *Progress {
	p := &Progress{out: w, request: request}
	if file, isFile := w.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		p.terminal = file
	}
	return p
}

// Show redraws the line from a run's diagnostics.
func (p *Progress) Show(s *pb.Summary) {
	if p.terminal == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	line := []rune(oneLine.Replace(Plain(progressLine(p.request, s))))
	// A line that wrapped could not be redrawn.
	if width, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprintf(p.terminal, "\r%-*s", p.shown, string(line))
	p.shown = len(line)
}

// Clear removes the line, and any ^C that the terminal echoed after it.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

// Interject prints a line that stays, on a terminal or not. Any goroutine may call it.
func (p *Progress) Interject(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	fmt.Fprintln(p.out, line)
}

func (p *Progress) clear() {
	if p.shown > 0 {
		fmt.Fprintf(p.terminal, "\r%*s\r", p.shown+len("^C"), "")
		p.shown = 0
	}
}

func progressLine(request *pb.SampleRequest, s *pb.Summary) string {
	parts := []string{fixed(s.Elapsed.AsDuration().Seconds(), 1) + " s"}
	var warming int
	var steps, divergent uint64
	for _, chain := range s.Status {
		if divergent += chain.Nuts.GetDivergent(); !chain.Sampling {
			warming, steps = warming+1, max(steps, chain.Warmup)
		}
	}
	if warming > 0 {
		return fmt.Sprintf("%s  %s warming up, at step %s", parts[0], Count(warming, "chain"), Grouped(steps))
	}
	draws := "draws " + Grouped(s.Draws)
	if request.Draws != nil && request.Ess == nil {
		draws += " of " + Grouped(*request.Draws)
	}
	parts = append(parts, draws)

	rHat, ess, slowest := math.Inf(-1), math.Inf(1), ""
	for _, v := range s.Values {
		if v.Rhat > rHat {
			rHat = v.Rhat
		}
		if v.EssBulk < ess {
			ess, slowest = v.EssBulk, v.Name
		}
	}
	if slowest != "" {
		goal := ""
		if request.Ess != nil && len(request.EssOf) == 0 {
			goal = " of " + Grouped(*request.Ess)
		}
		parts = append(parts, "R-hat "+fixed(rHat, 3), "ESS "+Grouped(uint64(ess))+goal+" ("+slowest+")")
	}
	if divergent > 0 {
		parts = append(parts, Count(divergent, "divergence"))
	}
	return strings.Join(parts, "  ")
}
