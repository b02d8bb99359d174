// Package report sets out what a server says, for a person at a terminal.
package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain spells out the characters that a terminal would act on or hide, other
// than newlines and tabs, so that a name or a line of a model stays text.
func Plain(text string) string {
	var plain strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			plain.WriteRune(r)
		} else {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return plain.String()
}

// lineWidth is where prose is wrapped.
const lineWidth = 80

// paragraph writes text after a label, wrapped and indented to clear the label.
func paragraph(w io.Writer, label, text string) {
	indent := utf8.RuneCountInString(label)
	line, used := label, indent
	for i, word := range strings.Fields(Plain(text)) {
		length := utf8.RuneCountInString(word)
		if i > 0 && used+1+length > lineWidth {
			fmt.Fprintln(w, line)
			line, used = strings.Repeat(" ", indent), indent
		} else if i > 0 {
			line, used = line+" ", used+1
		}
		line, used = line+word, used+length
	}
	fmt.Fprintln(w, strings.TrimRight(line, " "))
}

var oneLine = strings.NewReplacer("\n", " ", "\t", " ")

// table is rows of cells.
type table [][]string

// write aligns the given number of leading columns left, and the others right.
func (t table) write(w io.Writer, left int) {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i := range row {
			row[i] = oneLine.Replace(Plain(row[i]))
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range t {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			if i < left {
				line.WriteString(cell + padding + "  ")
			} else {
				line.WriteString(padding + cell + "  ")
			}
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// Notes tells the user how the input was read.
func Notes(w io.Writer, notes []string) {
	for _, note := range notes {
		paragraph(w, "Note: ", note)
	}
}

// Warnings tells the user what is amiss. One that quotes a model's line keeps its layout.
func Warnings(w io.Writer, warnings ...string) {
	for _, warning := range warnings {
		if strings.Contains(warning, "\n") {
			fmt.Fprintln(w, "Warning:", Plain(warning))
		} else {
			paragraph(w, "Warning: ", warning)
		}
	}
}
