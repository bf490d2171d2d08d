// Package docs holds the proofs of the laws, so that the command can print them outside a clone.
package docs

import (
	_ "embed"
	"regexp"
	"strings"
)

//go:embed proofs.md
var proofs string

var (
	link = regexp.MustCompile(`\[([^]]*)]\(#([\w-]+)\)`)
	fact = regexp.MustCompile(`(?s)\n\*\*([A-Z][a-z ]+)\.\*\* (.*?)\n(\n|$)`)
)

// Proof returns the proof of the named law, followed by the facts that it cites in italics.
func Proof(law string) string {
	_, section, _ := strings.Cut(proofs, "\n### "+law+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	_, proof, _ := strings.Cut(section, "**Proof.** ")
	proof = strings.TrimSpace(link.ReplaceAllString(proof, "$1 (fitcheck laws $2)"))
	cites := strings.ToLower(strings.Join(strings.Fields(proof), " "))
	for _, match := range fact.FindAllStringSubmatch(strings.ReplaceAll(proofs, "\n\n", "\n\n\n"), -1) {
		if strings.Contains(cites, "*"+strings.ToLower(match[1])+"*") {
			proof += "\n\n" + match[1] + ". " + match[2]
		}
	}
	return proof
}
