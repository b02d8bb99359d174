package expr

import (
	"iter"
	"slices"
)

// A graph can hold tens of millions of edges. Its storage grows in pieces, so
// that growing copies nothing, and holds no pointers for the collector to follow.

const (
	pageBits   = 7
	folderBits = 7
)

type (
	page[T any]   [1 << pageBits]T
	folder[T any] [1 << folderBits]*page[T]
)

// Table maps nodes to values, and costs memory only near the nodes that it
// holds. The zero Table is empty, and an absent node has the zero value.
type Table[T any] struct {
	folders []*folder[T]
}

func split(id ID) (folder, page, place int) {
	return int(id >> (pageBits + folderBits)), int(id >> pageBits & (1<<folderBits - 1)), int(id & (1<<pageBits - 1))
}

// Get returns the value for id.
func (t *Table[T]) Get(id ID) (value T) {
	f, p, i := split(id)
	if f < len(t.folders) && t.folders[f] != nil && t.folders[f][p] != nil {
		return t.folders[f][p][i]
	}
	return value
}

// At returns the place of the value for id, which stays valid.
func (t *Table[T]) At(id ID) *T {
	f, p, i := split(id)
	if f >= len(t.folders) {
		t.folders = append(t.folders, make([]*folder[T], f+1-len(t.folders))...)
	}
	if t.folders[f] == nil {
		t.folders[f] = new(folder[T])
	}
	if t.folders[f][p] == nil {
		t.folders[f][p] = new(page[T])
	}
	return &t.folders[f][p][i]
}

// All yields every value that was set, and some zero ones, in order of ID.
func (t *Table[T]) All() iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		for f, folder := range t.folders {
			for p := 0; folder != nil && p < len(folder); p++ {
				for i := 0; folder[p] != nil && i < len(folder[p]); i++ {
					if !yield(ID((f<<folderBits|p)<<pageBits|i), folder[p][i]) {
						return
					}
				}
			}
		}
	}
}

// nodeList holds every node, in pages.
type nodeList []*page[node]

func (l nodeList) At(id ID) *node { return &l[id>>pageBits][id&(1<<pageBits-1)] }

const chunkBits = 14

// span locates a list in an arena: a chunk, and an offset in its low bits.
type span uint32

// arena stores many short lists end to end. A long list gets a chunk to itself.
type arena[T any] struct {
	chunks [][]T
}

// sharing is an arena in which a long list that repeats the last one takes no room,
// as the coefficients of a regression do in each of its rows.
type sharing struct {
	arena[ID]
	last     span
	lastSize int32
}

func (s *sharing) add(items []ID) span {
	if len(items) < 4 {
		return s.arena.add(items)
	}
	if s.lastSize == 0 || !slices.Equal(s.get(s.last, s.lastSize), items) {
		s.last, s.lastSize = s.arena.add(items), int32(len(items))
	}
	return s.last
}

func (a *arena[T]) add(items []T) span {
	last := len(a.chunks) - 1
	if last < 0 || len(a.chunks[last])+len(items) >= 1<<chunkBits {
		// The first chunk grows as needed, so that a small graph stays small.
		a.chunks = append(a.chunks, make([]T, 0, max(len(items), min(last+1, 1)<<chunkBits)))
		last++
	}
	at := span(last<<chunkBits | len(a.chunks[last]))
	a.chunks[last] = append(a.chunks[last], items...)
	return at
}

func (a *arena[T]) get(at span, n int32) []T {
	return a.chunks[at>>chunkBits][at&(1<<chunkBits-1):][:n:n]
}

// index finds nodes by their hash, by open addressing.
type index struct {
	slots []entry
	used  int
}

type entry struct {
	hash uint32
	id   ID
}

func (x *index) first(hash uint32) int { return int(hash) & (len(x.slots) - 1) }

func (x *index) next(slot int) int { return (slot + 1) & (len(x.slots) - 1) }

func (x *index) put(slot int, hash uint32, id ID) {
	x.slots[slot] = entry{hash, id}
	x.used++
}

// reserve makes room for one more entry.
func (x *index) reserve() {
	if 4*x.used < 3*len(x.slots) {
		return
	}
	old := x.slots
	x.slots = make([]entry, max(2*len(old), 256))
	for _, e := range old {
		if e.id == 0 {
			continue
		}
		slot := x.first(e.hash)
		for x.slots[slot].id != 0 {
			slot = x.next(slot)
		}
		x.slots[slot] = e
	}
}
