package main

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/table"
)

// A parsed is the value of a flag that is parsed as soon as it is given.
// A flag with no default may be given an empty text, which sets nothing.
type parsed[T any] struct {
	value      *T
	parse      func(string) (T, error)
	text, kind string // for the help, and to give the flag again
}

func newParsed[T any](value *T, byDefault string, parse func(string) (T, error)) *parsed[T] {
	p := &parsed[T]{value: value, parse: parse}
	cobra.CheckErr(p.Set(byDefault))
	return p
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return p.kind }

func (p *parsed[T]) Set(text string) (err error) {
	if text != "" || p.text != "" {
		*p.value, err = p.parse(text)
	}
	p.text = text
	return err
}

// choiceFlag adds a flag that takes one of some words.
func (c *command) choiceFlag(value *string, name, byDefault, usage string, words ...string) {
	choice := newParsed(value, byDefault, func(word string) (string, error) {
		if !slices.Contains(words, word) {
			return "", fmt.Errorf("choose from %s", strings.Join(words, ", "))
		}
		return word, nil
	})
	choice.kind = strings.Join(words, "|")
	c.Flags().Var(choice, name, usage)
	c.complete(name, words)
}

// countFlag adds a flag that takes a whole number in a range. Its usage must name the value in backquotes.
func (c *command) countFlag(value *int, name, byDefault string, least, most int, usage string) {
	c.Flags().Var(newParsed(value, byDefault, func(text string) (int, error) { return parseCount(text, least, most) }),
		name, usage)
}

// complete has the shell offer words as the values of a flag. Of a form such as knn:K, it offers "knn:".
func (c *command) complete(flag string, forms []string) {
	directive := cobra.ShellCompDirectiveNoFileComp
	words := data.Map(forms, func(form string) string {
		if strings.Contains(form, ":") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		form, _, _ = strings.Cut(form, "[")
		return strings.SplitAfter(form, ":")[0]
	})
	cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, directive)))
}

func (c *command) formatFlag(formats ...string) {
	c.choiceFlag(&c.format, "format", "text", "how to write the report", formats...)
}

// seedFlag adds --seed. Its default is fixed, so that every run can be repeated.
func (c *command) seedFlag(seed *uint64) {
	c.Flags().Uint64Var(seed, "seed", 1, "the seed of every random draw")
}

// plotFlag adds --plot. The path is checked at once, so that a mistyped name does not waste a long run.
func (c *command) plotFlag() {
	c.Flags().Var(newParsed(&c.plot, "", func(path string) (string, error) { return path, plot.CheckPath(path) }),
		"plot", "also draw the results in this .svg, .png or .pdf `file`")
}

// levelFlag adds --level as a fraction, so that 0.95 is 19/20.
func (c *command) levelFlag(level **big.Rat) {
	c.Flags().Var(newParsed(level, "0.95", exact.ParseNumber), "level", "the confidence `level` of the interval")
}

// fileFlags adds the flags that say how to read a CSV file.
func (c *command) fileFlags(spec *table.Spec) {
	c.Flags().StringVar(&spec.Label, "label", table.DefaultLabel, "the `column` to predict")
	c.Flags().BoolVar(&spec.NoHeader, "no-header", false,
		"the file has no header: number the columns from 1, and take the last for the label")
	c.choiceFlag(&spec.Decimal, "decimal", "auto", "the file's decimal mark", "auto", "point", "comma")
}

func (c *command) given(flag string) bool { return c.Flags().Changed(flag) }

// refuse returns an error if one of the flags is given, since it would have no effect for the stated reason.
func (c *command) refuse(reason string, flags ...string) error {
	if i := slices.IndexFunc(flags, c.given); i >= 0 {
		return fmt.Errorf("--%s %s", flags[i], reason)
	}
	return nil
}

// onlyIf refuses a flag that is given without what it needs.
func (c *command) onlyIf(useful bool, flag, needs string) error {
	if useful {
		return nil
	}
	return c.refuse("has no effect without "+needs, flag)
}

// flagWords returns the words that would set again the flags that were given, but for those named.
func (c *command) flagWords(except ...string) (words []string) {
	c.Flags().Visit(func(flag *pflag.Flag) {
		name, value := "--"+flag.Name, flag.Value.String()
		switch kind := flag.Value.Type(); {
		case slices.Contains(except, flag.Name):
		case kind == "bool":
			words = append(words, name+"="+value)
		case kind == "stringSlice":
			words = append(words, name, value[1:len(value)-1]) // a line of CSV, in brackets
		case kind == "stringArray":
			for _, value := range flag.Value.(pflag.SliceValue).GetSlice() {
				words = append(words, name, value)
			}
		default:
			words = append(words, name, value)
		}
	})
	return words
}

// line returns the command line that runs a subcommand with these flags, on the same arguments and program.
func (c *command) line(subcommand string, flags []string, more ...string) string {
	words := slices.Concat([]string{"fitcheck", subcommand}, c.args, flags, more)
	if len(c.program) > 0 {
		words = append(append(words, "--"), c.program...)
	}
	return shellLine(words...)
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// shellLine quotes words so that a POSIX shell reads them back as they are.
func shellLine(words ...string) string {
	return strings.Join(data.Map(words, func(word string) string {
		if plainWord.MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}), " ")
}
