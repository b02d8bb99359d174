package program

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// orderLanes lets the last user of each node choose its lane, unless an earlier one is
// far wider, so that operands lie side by side in memory and need no gathering.
func (c *compiler) orderLanes(batches []batch, outputs []expr.Expr) {
	rank, widest, ranked := make([]int32, len(c.nodes)), make([]int32, len(c.nodes)), int32(0)
	claim := func(id expr.ID, width int) {
		if j := c.producer(id); int32(width) > 4*widest[j] {
			ranked++
			rank[j], widest[j] = ranked, int32(width)
		}
	}
	for _, out := range outputs {
		if !out.IsConst() {
			claim(out.Node, len(outputs))
		}
	}
	for _, b := range slices.Backward(batches) {
		byRank := func(i, j int32) int { return int(rank[i] - rank[j]) }
		if !slices.IsSortedFunc(b.nodes, byRank) {
			slices.SortFunc(b.nodes, byRank)
		}
		// Each argument of a short row belongs to its own operand, and all of a long row to one.
		for k, more := 0, true; more && k < longRow; k++ {
			more = false
			for _, i := range b.nodes {
				if args := c.g.Args(c.nodes[i]); k < len(args) && !isLongRow(b, len(args)) {
					claim(args[k], len(b.nodes))
					more = true
				}
			}
		}
		for _, i := range b.nodes {
			if args := c.g.Args(c.nodes[i]); isLongRow(b, len(args)) {
				for _, arg := range args {
					claim(arg, len(args))
				}
			}
		}
	}
}

func isLongRow(b batch, args int) bool { return args >= longRow || b.op == expr.Total }
