package run

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
)

// Claim is one of a role's claims.
type Claim[C any] struct {
	Form string                           // as the manual writes it, such as "loo" or "kfold:K"
	Read func(argument string) (C, error) // returns the meaning; the argument follows the colon
}

// NoClaim is the claim of a role that takes none.
type NoClaim struct{}

// parse returns the meaning of the first claim that takes the text.
func (r Role[C, F]) parse(text string) (meaning C, err error) {
	if r.Parse != nil {
		return r.Parse(text)
	} else if r.Claims == nil && text == "" {
		return meaning, nil
	}
	name, argument, given := strings.Cut(text, ":")
	var forms []string
	for _, c := range r.Claims {
		if formName, _, takes := strings.Cut(c.Form, ":"); formName == name && (takes || !given) {
			if meaning, err = c.Read(argument); err == nil {
				return meaning, nil
			}
			err = fmt.Errorf("claim %q: %w", text, err)
		}
		forms = append(forms, c.Form)
	}
	return meaning, cmp.Or(err, fmt.Errorf("unknown %s claim %q: want one of %s", r.Name, text, strings.Join(forms, ", ")))
}

// Is makes a claim that takes no argument.
func Is[C any](form string, meaning C) Claim[C] {
	return Claim[C]{form, func(string) (C, error) { return meaning, nil }}
}

// Counted makes a claim that takes a whole number.
func Counted[C any](form string, least int, meaning func(int) C) Claim[C] {
	return Claim[C]{form, func(argument string) (none C, _ error) {
		k, err := strconv.Atoi(argument)
		if err != nil || k < least {
			return none, fmt.Errorf("it needs a whole number of at least %d, as in %s5", least, form[:len(form)-1])
		} else if k > MaxClaimed {
			return none, fmt.Errorf("it is past the limit of %d: audit the same code with a smaller number", MaxClaimed)
		}
		return meaning(k), nil
	}}
}

// Numbered makes a claim that takes a fraction. meaning reports whether it is one of those that needs describes.
func Numbered[C any](form, needs string, meaning func(*big.Rat) (C, bool)) Claim[C] {
	return Claim[C]{form, func(argument string) (none C, _ error) {
		if number, err := exact.ParseNumber(argument); err == nil {
			if m, ok := meaning(number); ok {
				return m, nil
			}
		}
		return none, fmt.Errorf("it needs %s, as in %s0.25", needs, form[:len(form)-1])
	}}
}
