package sampler

// monomials is all the products of some coordinates up to a degree: 1, then the
// coordinates themselves, then the rest. Each is an earlier one times a coordinate.
type monomials struct {
	degree  int
	terms   []float64
	factors []monomialFactors
}

type monomialFactors struct{ term, coordinate int32 }

func newMonomials(dim, degree int) monomials {
	m := monomials{degree: degree, terms: make([]float64, countMonomials(dim, degree))}
	m.factors = make([]monomialFactors, 1, len(m.terms))
	for term := 0; len(m.factors) < len(m.terms); term++ {
		for coordinate := m.factors[term].coordinate; int(coordinate) < dim; coordinate++ {
			m.factors = append(m.factors, monomialFactors{int32(term), coordinate})
		}
	}
	return m
}

func countMonomials(dim, degree int) int {
	count := 1
	for k := 1; k <= degree; k++ {
		count = count * (dim + k) / k
	}
	return count
}

// at returns the monomials of z, which are valid until the next call.
func (m *monomials) at(z []float64) []float64 {
	terms := m.terms[:len(m.factors)]
	terms[0] = 1
	for i, f := range m.factors[1:] {
		terms[i+1] = terms[f.term] * z[f.coordinate]
	}
	return terms
}
