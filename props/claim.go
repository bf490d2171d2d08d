package props

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/props/internal/data"
)

// claim is one row of a role's claims.
type claim struct {
	form string                             // as the manual writes it, such as "loo" or "kfold:K"
	read func(argument string) (any, error) // returns the meaning; the argument follows the colon
}

// parseClaim finds the first row that takes the text.
func (r *role) parseClaim(text string) (meaning any, err error) {
	if r.claims == nil && text == "" {
		return nil, nil
	}
	name, argument, given := strings.Cut(text, ":")
	forms := data.Map(r.claims, func(c claim) string { return c.form })
	err = fmt.Errorf("unknown %s claim %q: want one of %s", r.name, text, strings.Join(forms, ", "))
	for _, c := range r.claims {
		if formName, _, takes := strings.Cut(c.form, ":"); formName == name && (takes || !given) {
			if meaning, err = c.read(argument); err == nil {
				break
			}
			err = fmt.Errorf("claim %q: %w", text, err)
		}
	}
	return meaning, err
}

// is makes a claim that takes no argument.
func is(form string, meaning any) claim {
	return claim{form, func(string) (any, error) { return meaning, nil }}
}

// counted makes a claim that takes a whole number.
func counted[T any](form string, least int, meaning func(int) T) claim {
	return claim{form, func(argument string) (any, error) {
		switch k, err := strconv.Atoi(argument); {
		case err != nil || k < least:
			return nil, fmt.Errorf("it needs a whole number of at least %d, as in %s5", least, form[:len(form)-1])
		case k > maxClaimed:
			return nil, fmt.Errorf("it is past the limit of %d: audit the same code with a smaller number", maxClaimed)
		default:
			return meaning(k), nil
		}
	}}
}

// shared makes a claim that takes a share.
func shared[T any](form string, meaning func(float64) T) claim {
	return claim{form, func(argument string) (any, error) {
		if share, err := exact.ParseNumber(argument); err == nil {
			if v, _ := share.Float64(); 0.01 <= v && v <= 0.99 {
				return meaning(v), nil
			}
		}
		return nil, fmt.Errorf("it needs a share from 0.01 to 0.99, as in %s0.25", form[:len(form)-1])
	}}
}

// penalised makes a claim that takes a penalty.
func penalised[T any](form string, meaning func(*big.Rat) T) claim {
	return claim{form, func(argument string) (any, error) {
		if penalty, err := exact.ParseNumber(argument); err == nil && penalty.Sign() >= 0 {
			return meaning(penalty), nil
		}
		return nil, fmt.Errorf("it needs a penalty of at least 0, as in %s0.5", form[:len(form)-1])
	}}
}
