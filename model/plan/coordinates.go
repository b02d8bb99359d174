package plan

import (
	"math"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
)

// coordinates is a change of variables for a block of unknowns.
type coordinates struct {
	// nodes is the inputs that a kernel moves, with a name for each.
	nodes []expr.ID
	names []string
	// values gives each unknown in terms of the nodes, and inverse each node in terms of the unknowns.
	values, inverse []expr.Expr
	// logJacobians has a term for each coordinate.
	logJacobians []expr.Expr
	// rewrite applies values to any expression.
	rewrite func(expr.Expr) expr.Expr
	// moved rewrites an expression in the coordinates that these were derived from, if any.
	moved func(expr.Expr) expr.Expr
	// place gives the coordinate that stands for an unknown.
	place map[int]int
}

func (c *coordinates) nodesFor(unknowns []int) []expr.ID {
	nodes := make([]expr.ID, len(unknowns))
	for i, k := range unknowns {
		nodes[i] = c.nodes[c.place[k]]
	}
	return nodes
}

// charter builds coordinates one node after another, since a bound can depend on an earlier unknown.
type charter struct {
	*posterior
	*coordinates
	substitution *expr.Substitution
}

// chart returns coordinates for some unknowns, which are in increasing order and
// hold any simplex or matrix whole. With unconstrained they range over all reals.
func (p *posterior) chart(unknowns []int, unconstrained bool) *coordinates {
	c := charter{p, &coordinates{place: map[int]int{}}, p.NewSubstitution(0)}
	c.rewrite = c.substitution.Apply
	for len(unknowns) > 0 {
		r, n := p.Unknowns[unknowns[0]].Random, 1
		p.Site = expr.Subsite(r.Site(), 0)
		switch {
		case !unconstrained || r.IsDiscrete():
			c.keep(unknowns[0])
		case r.Shape == bugs.Proportions:
			n = len(unknownsOf(r))
			c.simplex(unknowns[:n])
		case r.Shape == bugs.Precision:
			n = len(unknownsOf(r))
			c.definite(r, unknowns[:n])
		default:
			c.interval(r, unknowns[0])
		}
		unknowns = unknowns[n:]
	}
	return c.coordinates
}

func (c charter) add(k int, node, inverse expr.Expr) expr.Expr {
	c.place[k] = len(c.nodes)
	c.nodes, c.names, c.inverse = append(c.nodes, node.Node), append(c.names, c.Unknowns[k].Name()), append(c.inverse, inverse)
	c.logJacobians = append(c.logJacobians, expr.Const(0))
	return node
}

// stretch sets the log Jacobian of the latest coordinate.
func (c charter) stretch(logJacobian expr.Expr) { c.logJacobians[len(c.nodes)-1] = logJacobian }

func (c charter) keep(k int) { c.values = append(c.values, c.add(k, c.value(k), c.value(k))) }

// coordinate adds a coordinate that stands for an unknown.
func (c charter) coordinate(k int, inverse expr.Expr) expr.Expr {
	return c.add(k, c.NewInput(expr.Reals, false), inverse)
}

func (c charter) set(k int, value expr.Expr) {
	c.values = append(c.values, value)
	c.substitution.Set(c.Unknowns[k].Node, value)
}

// logOf is the log of a distance from a bound. A value on the bound gets a finite coordinate.
func (c charter) logOf(gap expr.Expr) expr.Expr {
	return c.Log(c.Binary(expr.Max, gap, expr.Const(1e-300)))
}

// farBound is how far both bounds must lie from 0 to be left out of a transform.
// A value near 0 that was measured from such a bound would lose too many digits.
const farBound = 1e6

func (p *posterior) hasFarBounds(ends bugs.Ends) bool {
	return p.Range(ends.Lower).Upper < -farBound && p.Range(ends.Upper).Lower > farBound
}

// endsInChain returns an unknown's bounds, or their outer limits if they depend on what has been summed out.
func (p *posterior) endsInChain(r *graph.Random, k int) bugs.Ends {
	ends := r.Support(p.Builder)
	for _, id := range p.Reach([]expr.Expr{ends.Lower, ends.Upper}, nil) {
		if other, ok := p.Unknown(expr.Of(id)); ok && !p.free[other] {
			bounds := p.Range(p.value(k))
			return bugs.Ends{Lower: expr.Const(bounds.Lower), Upper: expr.Const(bounds.Upper)}
		}
	}
	return ends
}

// interval uses the log of the distance from a single bound, or the logit of the place between two.
func (c charter) interval(r *graph.Random, k int) {
	x, ends := c.value(k), c.endsInChain(r, k)
	lower, upper := c.rewrite(ends.Lower), c.rewrite(ends.Upper)
	switch hasLower, hasUpper := !lower.Is(math.Inf(-1)), !upper.Is(math.Inf(1)); {
	case !hasLower && !hasUpper:
		c.keep(k)
	case c.hasFarBounds(ends):
		u := c.coordinate(k, x)
		c.stretch(c.Add(c.RequireOrder(lower, u), c.RequireOrder(u, upper)))
		c.set(k, u)
	case hasLower && hasUpper:
		u, width := c.coordinate(k, c.Sub(c.logOf(c.Sub(x, ends.Lower)), c.logOf(c.Sub(ends.Upper, x)))), c.Sub(upper, lower)
		share := c.Unary(expr.Logistic, u)
		c.stretch(c.Add(c.Log(width), c.Log(share), c.Log(share.Complement())))
		// Measuring from the bound nearer to 0 keeps the most digits.
		if c.Range(lower).Upper < -math.Abs(c.Range(upper).Lower) {
			c.set(k, c.Sub(upper, c.Mul(width, c.Unary(expr.Logistic, u.Neg()))))
		} else {
			c.set(k, c.Add(lower, c.Mul(width, share)))
		}
	case hasLower:
		u := c.coordinate(k, c.logOf(c.Sub(x, ends.Lower)))
		c.stretch(u)
		c.set(k, c.Add(lower, c.Exp(u)))
	default:
		u := c.coordinate(k, c.logOf(c.Sub(ends.Upper, x)))
		c.stretch(u)
		c.set(k, c.Sub(upper, c.Exp(u)))
	}
}

// simplex breaks a stick: each coordinate is the logit of a proportion's share of
// what is left. Under a Dirichlet these are independent.
func (c charter) simplex(unknowns []int) {
	rest := make([]expr.Expr, len(unknowns)+1)
	for i, k := range slices.Backward(unknowns) {
		rest[i] = c.Add(rest[i+1], c.value(k))
	}
	var logLeft expr.Expr
	for i, k := range unknowns[:len(unknowns)-1] {
		share := c.Unary(expr.Logistic, c.coordinate(k, c.Sub(c.logOf(c.value(k)), c.logOf(rest[i+1]))))
		logValue := c.Add(logLeft, c.Log(share))
		c.stretch(c.Add(logValue, c.Log(share.Complement())))
		c.set(k, c.Exp(logValue))
		logLeft = c.Add(logLeft, c.Log(share.Complement()))
	}
	c.set(unknowns[len(unknowns)-1], c.Exp(logLeft))
}

// definite writes a matrix as L·L', with the logs of L's diagonal and the ratios of
// the rest to the diagonal above them as coordinates. The ratios have no units.
func (c charter) definite(r *graph.Random, unknowns []int) {
	n := bugs.Side(len(r.Value))
	factor, l := c.Cholesky(r.Value), make([]expr.Expr, n*n)
	at := 0
	for j := range n {
		logDiagonal := c.coordinate(unknowns[at], c.logOf(factor[j*n+j]))
		l[j*n+j] = c.Exp(logDiagonal)
		c.stretch(logDiagonal.Times(float64(2 * (n - j))).Plus(math.Ln2))
		for i := j + 1; i < n; i++ {
			l[i*n+j] = c.Mul(c.coordinate(unknowns[at+i-j], c.Div(factor[i*n+j], factor[j*n+j])), l[j*n+j])
		}
		for i := j; i < n; i++ {
			c.set(unknowns[at], c.Dot(l[i*n:][:j+1], l[j*n:][:j+1]))
			at++
		}
	}
}
