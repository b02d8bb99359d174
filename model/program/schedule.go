package program

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// class is the nodes that could be lanes of one operation.
type class struct {
	classKey
	ready   []int32 // those whose arguments have all been scheduled
	left    int     // how many are not yet scheduled
	urgency int32   // the greatest height among the ready ones
}

type classKey struct {
	site    uint32
	op      expr.Op
	varying bool
	detail  int
	arity   int
}

// batch is nodes of one class that run together, in the order of their lanes.
type batch struct {
	classKey
	nodes []int32
}

// classify puts each node in a class. Constants and parts of calls need no work, and have none.
func (c *compiler) classify() {
	numbers := map[classKey]int32{}
	var lastKey classKey
	var last int32
	for i, id := range c.nodes {
		key := classKey{op: c.g.Op(id), varying: c.info[i].varying}
		switch key.op {
		case expr.Constant, expr.Part:
			c.info[i].class = -1
			continue
		case expr.Input:
		case expr.Linear, expr.Total:
			key.site, key.detail = c.g.SiteOf(id), c.g.Detail(id)
		default:
			key.site, key.detail, key.arity = c.g.SiteOf(id), c.g.Detail(id), len(c.g.Args(id))
		}
		if key != lastKey {
			number, known := numbers[key]
			if !known {
				number = int32(len(c.classes))
				numbers[key], c.classes = number, append(c.classes, class{classKey: key})
			}
			lastKey, last = key, number
		}
		c.info[i].class = last
		c.classes[last].left++
	}
}

// forEachWait calls visit with each node of the same phase that node i has to wait for.
func (c *compiler) forEachWait(i int, visit func(j int32)) {
	for _, arg := range c.g.Args(c.nodes[i]) {
		if j := c.producer(arg); c.info[j].waitedFor && c.info[j].varying == c.info[i].varying {
			visit(j)
		}
	}
}

// scheduler orders the nodes into as few batches as it can. A class runs as soon
// as all of it is ready. When none is, the model has a recursion: the class with
// the longest chain of work behind it then runs in part, and all that merely uses
// the recursion waits until it is complete.
type scheduler struct {
	*compiler
	waits, height []int32
	starts, users []int32 // users[starts[i]:starts[i+1]] wait for node i
	whole, partly []int32 // classes that are ready
}

func (c *compiler) schedule() []batch {
	n := len(c.nodes)
	s := scheduler{compiler: c, waits: make([]int32, n), height: make([]int32, n), starts: make([]int32, n+2)}
	for i := n - 1; i >= 0; i-- {
		if c.info[i].class >= 0 {
			c.forEachWait(i, func(j int32) {
				s.waits[i]++
				s.starts[j+2]++
				s.height[j] = max(s.height[j], s.height[i]+1)
			})
		}
	}
	for i := range n {
		s.starts[i+2] += s.starts[i+1]
	}
	s.users = make([]int32, s.starts[n+1])
	for i := range n {
		if s.waits[i] > 0 {
			c.forEachWait(i, func(j int32) {
				s.users[s.starts[j+1]] = int32(i)
				s.starts[j+1]++
			})
		}
	}
	return s.runPhase(true, s.runPhase(false, nil))
}

// runPhase appends the batches of one phase, its inputs first.
func (s *scheduler) runPhase(varying bool, batches []batch) []batch {
	inputs := batch{classKey: classKey{op: expr.Input, varying: varying}}
	for i := range s.nodes {
		switch info := &s.info[i]; {
		case info.class < 0 || info.varying != varying || s.waits[i] > 0:
		case !info.waitedFor:
			inputs.nodes = append(inputs.nodes, int32(i))
		default:
			s.release(int32(i))
		}
	}
	batches = append(batches, inputs)
	for next := s.pick(); next != nil; next = s.pick() {
		nodes := next.ready
		next.ready, next.left, next.urgency = nil, next.left-len(nodes), 0
		batches = append(batches, batch{next.classKey, nodes})
		for _, i := range nodes {
			for _, user := range s.users[s.starts[i]:s.starts[i+1]] {
				if s.waits[user]--; s.waits[user] == 0 {
					s.release(user)
				}
			}
		}
	}
	return batches
}

func (s *scheduler) release(i int32) {
	number := s.info[i].class
	class := &s.classes[number]
	class.ready, class.urgency = append(class.ready, i), max(class.urgency, s.height[i])
	switch len(class.ready) {
	case class.left:
		s.whole = append(s.whole, number)
	case 1:
		s.partly = append(s.partly, number)
	}
}

func (s *scheduler) pick() *class {
	if len(s.whole) > 0 {
		class := &s.classes[s.whole[0]]
		s.whole = s.whole[1:]
		return class
	}
	s.partly = slices.DeleteFunc(s.partly, func(number int32) bool { return len(s.classes[number].ready) == 0 })
	if len(s.partly) == 0 {
		return nil
	}
	best := 0
	for k, number := range s.partly {
		if s.classes[number].urgency > s.classes[s.partly[best]].urgency {
			best = k
		}
	}
	class := &s.classes[s.partly[best]]
	s.partly = slices.Delete(s.partly, best, best+1)
	return class
}
