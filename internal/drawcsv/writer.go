// Package drawcsv writes draws as CSV, chain after chain, in digits that read
// back exactly.
package drawcsv

import (
	"encoding/csv"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// blockSize is how much text is gathered for one write.
	blockSize = 64 << 10
	// heldLimit bounds the text kept in memory for the chains that wait their turn.
	heldLimit = 32 << 20
	// longestNumber is the length of ",-1.2345678901234567e-308".
	longestNumber = 25
	valuesPerPart = 4096
)

// Writer takes the draws of several chains in any interleaving, and writes them
// in order of chain, so that the file does not depend on timing. The first chain
// goes straight out. The others wait in memory, and past a limit in a scratch file.
type Writer struct {
	out    io.Writer
	width  int
	chains []chain
	texts  [][]byte // scratch for each core

	room          int // for text in memory
	scratchFolder string
	scratch       *os.File
	scratchSize   int64
}

type chain struct {
	rows    int64
	block   []byte              // the newest text
	held    [][]byte            // the oldest text
	spilled []*io.SectionReader // what lies between
}

// NewWriter writes the header. A scratchFolder of "" means the system's.
func NewWriter(out io.Writer, columns []string, chains int, scratchFolder string) (*Writer, error) {
	header := []string{".chain", ".iteration"}
	for _, name := range columns {
		header = append(header, asText(name))
	}
	w := &Writer{out: out, width: len(columns), chains: make([]chain, chains), room: heldLimit, scratchFolder: scratchFolder}
	w.texts = make([][]byte, runtime.GOMAXPROCS(0))
	return w, csv.NewWriter(out).WriteAll([][]string{header})
}

// asText keeps a spreadsheet from taking a name for a formula.
func asText(name string) string {
	if strings.IndexAny(name, "=+-@\t\r") == 0 {
		return "'" + name
	}
	return name
}

// Write adds the next count draws of a chain, numbered from 0. The values are by row.
func (w *Writer) Write(index, count int, values []float64) error {
	c := &w.chains[index]
	// Digits cost more than many a sampler does, so a large batch is shared among the cores.
	texts := w.texts[:min(1+len(values)/valuesPerPart, len(w.texts))]
	format := func(part int) {
		from, to := part*count/len(texts), (part+1)*count/len(texts)
		texts[part] = w.appendRows(texts[part][:0], index, c.rows+int64(from)+1, to-from, values[from*w.width:])
	}
	var helpers sync.WaitGroup
	for part := 1; part < len(texts); part++ {
		helpers.Go(func() { format(part) })
	}
	format(0)
	helpers.Wait()
	c.rows += int64(count)
	for _, text := range texts {
		for len(text) > 0 {
			if len(c.block) == cap(c.block) {
				if err := w.nextBlock(index); err != nil {
					return err
				}
			}
			n := min(len(text), cap(c.block)-len(c.block))
			c.block, text = append(c.block, text[:n]...), text[n:]
		}
	}
	return nil
}

func (w *Writer) appendRows(text []byte, index int, first int64, count int, values []float64) []byte {
	text = slices.Grow(text, count*(w.width+2)*longestNumber)
	var previous []float64
	var previousText []byte
	for i := range count {
		text = strconv.AppendInt(text, int64(index+1), 10)
		text = strconv.AppendInt(append(text, ','), first+int64(i), 10)
		start := len(text)
		// A rejected move repeats the row, and copying is far cheaper than formatting.
		row := values[i*w.width : (i+1)*w.width]
		if previous != nil && slices.EqualFunc(row, previous, sameBits) {
			text = append(text, previousText...)
		} else {
			for _, v := range row {
				text = appendNumber(append(text, ','), v)
			}
		}
		previous, previousText = row, text[start:]
		text = append(text, '\n')
	}
	return text
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func appendNumber(text []byte, v float64) []byte {
	switch {
	case math.Abs(v) < 1e15 && sameBits(v, float64(int64(v))):
		return strconv.AppendInt(text, int64(v), 10)
	case math.IsInf(v, 1):
		return append(text, "Inf"...)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}

// nextBlock disposes of a chain's full block and gives it an empty one.
func (w *Writer) nextBlock(index int) (err error) {
	c := &w.chains[index]
	switch {
	case c.block == nil:
		c.block = make([]byte, 0, blockSize)
	case index == 0:
		_, err = w.out.Write(c.block)
	case w.room > 0:
		w.room -= blockSize
		c.held = append(c.held, c.block)
		c.block = make([]byte, 0, blockSize)
	default:
		err = w.spill(c)
	}
	c.block = c.block[:0]
	return err
}

func (w *Writer) spill(c *chain) (err error) {
	if w.scratch == nil {
		if w.scratch, err = os.CreateTemp(w.scratchFolder, ".hastings-*.tmp"); err != nil {
			return err
		}
		// Where an open file can be unlinked, not even a kill leaves it behind.
		_ = os.Remove(w.scratch.Name())
	}
	n, err := w.scratch.Write(c.block)
	c.spilled = append(c.spilled, io.NewSectionReader(w.scratch, w.scratchSize, int64(n)))
	w.scratchSize += int64(n)
	return err
}

// Finish writes all that is waiting. Write must not be called after it.
func (w *Writer) Finish() error {
	buffer := make([]byte, min(w.scratchSize+1, 2*blockSize))
	for _, c := range w.chains {
		for _, block := range c.held {
			if _, err := w.out.Write(block); err != nil {
				return err
			}
		}
		for _, section := range c.spilled {
			// Hiding the output's ReadFrom makes the copy use the one buffer.
			if _, err := io.CopyBuffer(struct{ io.Writer }{w.out}, section, buffer); err != nil {
				return err
			}
		}
		if _, err := w.out.Write(c.block); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the scratch file, if there is one.
func (w *Writer) Close() {
	if w.scratch != nil {
		_ = w.scratch.Close()
		_ = os.Remove(w.scratch.Name())
	}
}
