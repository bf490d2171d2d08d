package arith

import (
	"maps"
	"math"
	"math/big"
	"slices"
)

// Sums adds up columns of fractions with no gcd per term. Terms come a row at a time, with one denominator d:
// column i gets a numerator over d to the power powers[i]. Rows with the same d share a bucket.
//
// When the common denominator would be too long, the buckets are rounded instead, and the totals are bounds.
type Sums struct {
	powers []int
	places int // bounds are within 2^−places

	// The common denominator is too long if its square passes maxBits, or if the distinct denominators fill more than
	// capacity words. Neither test depends on which worker met a term. Both limits fall if there are many columns.
	maxBits, capacity int

	buckets map[string]*bucket
	size    int       // the buckets' denominators, in words
	rounded []Integer // the total of the rounded buckets, times 2^(places + guardBits); nil until one is
	last    *bucket
	product big.Int
}

// A bucket adds up numerators in place: those of [Sums.Add] in nums, and those of [Sums.AddWords] in words, which has a
// row of columns for each limb's place.
type bucket struct {
	den   Integer
	nums  []big.Int
	words []Wide
}

// A row is a numerator for each column, with their denominator.
type row struct {
	den  Integer
	nums []Integer
}

// BoundPlaces is the number of binary places to which bounds are taken, on labels that are whole numbers.
const BoundPlaces = 128

// guardBits absorb the rounding of up to 2⁶⁴ buckets, with as many bits to spare.
const guardBits = 128

// NewSums returns sums whose bounds, if it comes to that, are within 2^−places.
func NewSums(powers []int, maxBits, places int) *Sums {
	columns := float64(len(powers))
	return &Sums{
		powers: powers, places: places, buckets: map[string]*bucket{}, last: &bucket{},
		maxBits:  int(float64(maxBits) * min(1, 5/math.Sqrt(columns))), // a gcd takes time as the length squared
		capacity: int(8 * float64(maxBits) / max(32, columns)),
	}
}

// Overflowed reports whether the totals are sure to be bounds.
func (s *Sums) Overflowed() bool {
	return s.rounded != nil || s.size > s.capacity && len(s.buckets) > 1
}

// use makes last the bucket of a denominator.
func (s *Sums) use(den Integer) {
	key := Key(den)
	if s.buckets[key] == nil {
		if s.size > s.capacity {
			s.round()
		}
		s.buckets[key] = &bucket{den: den, nums: make([]big.Int, len(s.powers))}
		s.size += LimbsFor(den.BitLen())
	}
	s.last = s.buckets[key]
}

// Add adds a row of terms, times weight.
func (s *Sums) Add(den, weight Integer, terms ...Integer) {
	if den.Cmp(s.last.den) != 0 {
		s.use(den)
	}
	for i, term := range terms {
		total := &s.last.nums[i]
		total.Add(total, s.product.Mul(weight.Big(), term.Big()))
	}
}

// AddWords is [Sums.Add] for terms that are words, and a weight that is some limbs times 2^(64·place).
func (s *Sums) AddWords(den int64, place int, weight []uint64, terms []int64) {
	if Int(den) != s.last.den {
		s.use(Int(den))
	}
	b := s.last
	if missing := (place+len(weight))*len(terms) - len(b.words); missing > 0 {
		b.words = append(b.words, make([]Wide, missing)...)
	}
	for i, limb := range weight {
		if limb != 0 {
			addWide(b.words[(place+i)*len(terms):], limb, terms)
		}
	}
}

func (b *bucket) row() row {
	nums, place := make([]Integer, len(b.nums)), One
	for j := range nums {
		nums[j] = Wrap(&b.nums[j])
	}
	for totals := range slices.Chunk(b.words, len(nums)) {
		AddScaled(nums, place, Map(totals, Wide.Integer))
		place = place.Times(oneLimb)
	}
	return row{b.den, nums}
}

// Merge adds the other sums to s, times a factor. The factor must be 1 if any of them has been rounded.
func (s *Sums) Merge(other *Sums, factor Integer) {
	for _, b := range other.buckets {
		s.Add(b.den, factor, b.row().nums...)
	}
	if other.rounded != nil {
		s.round()
		AddScaled(s.rounded, One, other.rounded)
	}
}

func (s *Sums) round() {
	if s.rounded == nil {
		s.rounded = make([]Integer, len(s.powers))
	}
	scale := Int(2).Pow(s.places + guardBits)
	for _, b := range s.buckets {
		dens := powersOf(b.den)
		for i, num := range b.row().nums {
			s.rounded[i] = s.rounded[i].Plus(num.Times(scale).Over(dens[s.powers[i]]))
		}
	}
	clear(s.buckets)
	s.size, s.last = 0, &bucket{}
}

func powersOf(z Integer) []Integer { return []Integer{One, z, z.Squared()} }

// Totals returns the total of each column, divided by its divisor. There must have been a row.
func (s *Sums) Totals(divisors ...Integer) (totals []Bounds) {
	if !s.Overflowed() {
		if total, ok := s.total(slices.Collect(maps.Values(s.buckets))); ok {
			dens := powersOf(total.den)
			for i, num := range total.nums {
				totals = append(totals, Exactly(Frac(num, dens[s.powers[i]], divisors[i])))
			}
			return totals
		}
	}
	// How the work was shared moves the sum of floors a little. Rounding off the guard bits hides that.
	s.round()
	half, scale := Int(2).Pow(guardBits-1), Int(2).Pow(s.places)
	for i, floors := range s.rounded {
		nearest := floors.Plus(half).Over(half.Plus(half))
		totals = append(totals, Exactly(Frac(nearest, scale, divisors[i])).Widened(Frac(One, scale, divisors[i])))
	}
	return totals
}

// total adds buckets by halves, over their least common denominator. It fails if that is too long.
func (s *Sums) total(buckets []*bucket) (sum row, ok bool) {
	if len(buckets) == 1 {
		return buckets[0].row(), true
	}
	var halves [2]row
	for i, half := range [][]*bucket{buckets[:len(buckets)/2], buckets[len(buckets)/2:]} {
		if halves[i], ok = s.total(half); !ok {
			return sum, false
		}
	}
	a, b := halves[0], halves[1]
	aOnly, bOnly, _ := Cancel(a.den, b.den)
	sum = row{a.den.Times(bOnly), a.nums}
	forA, forB := powersOf(bOnly), powersOf(aOnly)
	for i, power := range s.powers {
		sum.nums[i] = a.nums[i].Times(forA[power]).Plus(b.nums[i].Times(forB[power]))
	}
	return sum, 2*sum.den.BitLen() <= s.maxBits
}
