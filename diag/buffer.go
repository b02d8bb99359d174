package diag

// buffer holds every stride-th draw of one chain, from the first. When it is
// full it doubles the stride, so what it holds depends only on the number of draws.
type buffer struct {
	draws    int
	stride   int
	held     int
	capacity int // even
	room     int // for each value, in data
	data     []float64
}

// value returns the draws held of value j.
func (b *buffer) value(j int) []float64 { return b.data[j*b.room : j*b.room+b.held] }

// add takes rows of the given width, and from each the elements at columns.
// The buffer grows to the expected length at once, and then by doubling.
func (b *buffer) add(rows []float64, width int, columns []int, expected int) {
	end := b.draws + len(rows)/width
	for ceilDiv(end, b.stride) > b.capacity {
		b.thin(len(columns))
	}
	from, to := b.held, ceilDiv(end, b.stride)
	if to > b.room {
		b.grow(len(columns), min(max(to, 2*b.room, expected), b.capacity))
	}
	if b.held = to; to > from {
		rows = rows[(from*b.stride-b.draws)*width:]
		for j, column := range columns {
			copyEvery(b.value(j)[from:], rows[column:], b.stride*width)
		}
	}
	b.draws = end
}

func (b *buffer) thin(values int) {
	kept := ceilDiv(b.held, 2)
	for j := range values {
		copyEvery(b.value(j)[:kept], b.value(j), 2)
	}
	b.held, b.stride = kept, 2*b.stride
}

func (b *buffer) grow(values, room int) {
	data := make([]float64, values*room)
	for j := range values {
		copy(data[j*room:], b.value(j))
	}
	b.data, b.room = data, room
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
