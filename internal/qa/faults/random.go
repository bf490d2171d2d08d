package faults

import (
	"math/rand/v2"
	"sync/atomic"
)

// A source gives each call of a subject its own generator.
type source func() *rand.Rand

// counted differs from call to call, and repeats from run to run.
func counted() source {
	var calls atomic.Uint64
	return func() *rand.Rand { return seeded(calls.Add(1)) }
}

// fixed is the same on every call.
func fixed() *rand.Rand { return seeded(0) }

// unseeded never repeats.
func unseeded() *rand.Rand { return seeded(rand.Uint64()) }

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15)) }

// uniform draws n of n rows with replacement.
func uniform(r *rand.Rand, n int) rowList { return tabulate(n, func(int) int { return r.IntN(n) }) }
