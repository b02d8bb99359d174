package sampler

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// stepEnvelope is a step function above a univariate density, with another, the
// squeeze, below it. A uniform point under the envelope is nearly always under the
// squeeze too, where it is kept without a look at the density. What lies between
// the two on a strip is its cap.
type stepEnvelope struct {
	slots    []aliasSlot
	caps     []stripCap
	capAreas []float64 // cumulative
	integer  bool
	logArea  float64
	basis    Basis
}

// squeezeBox is the part of a strip that is under the squeeze.
type squeezeBox struct{ left, width, area float64 }

// underCaps is the width of the one box that stands for all the caps.
const underCaps = -1

type stripCap struct {
	left, width float64
	logHat      float64
	squeeze     float64 // as a share of the hat
}

// aliasSlot is one of the equally likely slots of Walker's alias method, shared by
// two boxes. The random bits that choose between the two also place the point
// within the box: the first counts up from 0 to cut, the second down from the top.
type aliasSlot struct {
	cut   uint64
	boxes [2]struct{ left, scale float64 }
}

// newAliasSlots uses up the boxes' areas, which sum to total.
func newAliasSlots(boxes []squeezeBox, total float64) []aliasSlot {
	var small, large []int
	for i := range boxes {
		boxes[i].area *= float64(len(boxes)) / total
		if boxes[i].area < 1 {
			small = append(small, i)
		} else {
			large = append(large, i)
		}
	}
	slots := make([]aliasSlot, 0, len(boxes))
	for len(small) > 0 && len(large) > 0 {
		s, l := small[len(small)-1], large[len(large)-1]
		small = small[:len(small)-1]
		slots = append(slots, newAliasSlot(boxes[s], boxes[l], boxes[s].area))
		if boxes[l].area -= 1 - boxes[s].area; boxes[l].area < 1 {
			small, large = append(small, l), large[:len(large)-1]
		}
	}
	for _, i := range append(small, large...) { // each of these fills a slot, but for rounding
		slots = append(slots, newAliasSlot(boxes[i], boxes[i], 0.5))
	}
	return slots
}

func newAliasSlot(first, second squeezeBox, share float64) aliasSlot {
	slot := aliasSlot{cut: uint64(max(0, share) * 0x1p64)}
	for i, count := range []uint64{slot.cut, ^slot.cut} {
		box := []squeezeBox{first, second}[i]
		// The last factor keeps rounding from carrying a point out of its strip.
		slot.boxes[i].left, slot.boxes[i].scale = box.left, box.width/float64(count>>1+1)*(1-0x1p-50)
	}
	return slot
}

// squeezedRejection is accept-reject sampling under a step envelope. Most draws
// take one random word and no evaluation, so LogDensity is left as NaN.
type squeezedRejection struct {
	candidateTally
	stepEnvelope
	f     Density
	space Space
}

func (k *squeezedRejection) Step(rng *rand.Rand, s *State, t *Transition) error {
	t.Acceptance, t.Accepted = 1, true
	s.forgetDensity()
	return k.fill(rng, s.X)
}

// fill writes a draw to each element of dst.
func (k *squeezedRejection) fill(rng *rand.Rand, dst []float64) error {
	hopeless := k.rejected + len(dst) + maxCandidates
	for n := 0; n < len(dst); {
		i, rest := bits.Mul64(rng.Uint64(), uint64(len(k.slots)))
		slot := &k.slots[i]
		_, below := bits.Sub64(rest, slot.cut, 0) // a branch here could not be predicted
		second := below ^ 1
		if box := &slot.boxes[second&1]; box.scale > 0 {
			dst[n] = k.place(box.left, float64(int64((rest^-second)>>1))*box.scale)
			n++
			continue
		}
		switch kept, err := k.tryCap(rng, dst[n:n+1]); {
		case err != nil:
			return err
		case kept:
			n++
		case k.rejected == hopeless:
			return errNoCandidate()
		default:
			k.rejected++
		}
	}
	k.accepted += len(dst)
	return nil
}

func (e *stepEnvelope) place(left, offset float64) float64 {
	if e.integer {
		return left + math.Floor(offset)
	}
	return left + offset
}

// tryCap draws a uniform point in the caps, and keeps it if it is under the density.
func (k *squeezedRejection) tryCap(rng *rand.Rand, x []float64) (kept bool, err error) {
	i, _ := slices.BinarySearch(k.capAreas, rng.Float64()*k.capAreas[len(k.capAreas)-1])
	c := &k.caps[i]
	x[0] = k.place(c.left, rng.Float64()*c.width)
	height := math.Exp(k.f.LogDensity(x) - c.logHat)
	if height > 1+1e-9 || height < c.squeeze*(1-1e-9) {
		return false, Refuse("sampler", "the built envelope missed a feature of the target at %s, so its draws would be wrong; "+
			"give an envelope as the proposal, or use slice", k.space.describePoint(x))
	}
	return c.squeeze+(1-c.squeeze)*rng.Float64() < height, nil
}
