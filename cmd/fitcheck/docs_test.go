package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

// A block is a fenced block of a page of the manual.
type block struct {
	language, text string
	line           int
}

// A manualPage is a Markdown file, cut into its fenced blocks and the rest.
type manualPage struct {
	path, prose string
	blocks      []block
}

func readPage(t *testing.T, path string) manualPage {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := manualPage{path: path}
	var open *block
	for i, line := range slices.Collect(strings.Lines(string(text))) {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{language: strings.ToLower(language), line: i + 1}
		case fence:
			page.blocks, open = append(page.blocks, *open), nil
		case open != nil:
			open.text += line
		default:
			page.prose += line
		}
	}
	if open != nil {
		t.Errorf("%s:%d: the block is never closed", path, open.line)
	}
	return page
}

func manual(t *testing.T) []manualPage {
	top, _ := filepath.Glob(repository + "/*.md") // the patterns are valid
	docs, _ := filepath.Glob(repository + "/docs/*.md")
	var pages []manualPage
	for _, path := range append(top, docs...) {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

// TestManualCommands runs each console block in a copy of docs/examples. A block that starts Python
// or R runs only if FITCHECK_PYTHON names a Python interpreter, whose folder then leads the path.
func TestManualCommands(t *testing.T) {
	outside := regexp.MustCompile(`(?m)^\$ .*( -- \S*(python|Rscript)| leaks .*\.(py|ipynb|R)\b)`)
	for _, page := range manual(t) {
		for _, b := range page.blocks {
			if b.language != "console" {
				continue
			}
			t.Run(filepath.Base(page.path), func(t *testing.T) {
				t.Parallel()
				path := os.Getenv("PATH")
				if outside.MatchString(b.text) {
					python := os.Getenv("FITCHECK_PYTHON")
					if python == "" {
						t.Skipf("line %d needs FITCHECK_PYTHON", b.line)
					}
					path = filepath.Dir(python) + string(os.PathListSeparator) + path
				}
				runBlock(t, b, path)
			})
		}
	}
}

func runBlock(t *testing.T, b block, path string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(repository+"/docs/examples")); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(b.text, "$ ") {
		t.Fatalf("line %d: a console block starts with a command", b.line)
	}
	for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(b.text, -1)[1:] {
		line, want, _ := strings.Cut(step, "\n")
		args := words(line)
		if len(args) == 0 || args[0] != "fitcheck" {
			t.Fatalf("line %d: %q belongs in an sh block", b.line, line)
		}
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+path)
		got, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil || !matches(string(got), want) {
			t.Errorf("line %d: $ %s (%v)\n--- got\n%s--- want\n%s", b.line, line, err, got, want)
		}
	}
}

// words splits a command line at spaces outside quotes, up to any comment.
func words(line string) []string {
	var args []string
	for _, word := range regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(line, -1) {
		if word[0] == '#' {
			break
		}
		args = append(args, strings.Trim(word, `'"`))
	}
	return args
}

// matches reports whether got is want, where a line of three dots stands for any lines.
func matches(got, want string) bool {
	pattern := ""
	for line := range strings.Lines(strings.TrimRight(want, "\n") + "\n") {
		if strings.TrimSpace(line) == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line)
		}
	}
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(strings.TrimRight(got, "\n") + "\n")
}

func TestMatches(t *testing.T) {
	for want, ok := range map[string]bool{
		"a\nb\nc\n": true, "a\n...\nc\n": true, "...\nb\n...\nc\n": true, "a\nb\n": false,
		"...\nb\n": false, "a\n.\nc\n": false,
	} {
		if matches("a\nb\nc\n", want) != ok {
			t.Errorf("matches(%q) is not %v", want, ok)
		}
	}
}

// unindented drops the indentation of every line, and the empty lines.
func unindented(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			b.WriteString("\n" + line)
		}
	}
	return b.String() + "\n"
}

// TestManualSnippets holds that each block of code is an excerpt of a source file.
func TestManualSnippets(t *testing.T) {
	languages := map[string]string{".go": "go", ".py": "python", ".r": "r"}
	sources := map[string][]string{"go": nil, "python": nil, "r": nil}
	err := filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != repository && entry.IsDir() && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		language, ok := languages[strings.ToLower(filepath.Ext(path))]
		if err != nil || !ok || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		sources[language] = append(sources[language], unindented(string(text)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range manual(t) {
		for _, b := range page.blocks {
			files, isCode := sources[b.language]
			snippet := unindented(b.text)
			if isCode && !slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, snippet) }) {
				t.Errorf("%s:%d: this %s block is in no source file", page.path, b.line, b.language)
			}
		}
	}
}

// anchors lists the fragments that a page's headings get on GitHub.
func (p manualPage) anchors() []string {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	var anchors []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ +(.*)$`).FindAllStringSubmatch(p.prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

// TestManualLinks holds that each relative link leads to a file, and to a heading if it names one.
func TestManualLinks(t *testing.T) {
	code := regexp.MustCompile("`[^`\n]*`")
	link := regexp.MustCompile(`\]\(([\w./-]*\.\w+|[\w./-]*/[\w./-]*|)(?:#([^)\s]+))?\)`) // so E[g](x) is none
	pages, anchors := manual(t), map[string][]string{}
	for _, page := range pages {
		anchors[page.path] = page.anchors()
	}
	for _, page := range pages {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(page.prose, ""), -1) {
			target, anchor := page.path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page.path), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page.path, err)
			} else if headings, isPage := anchors[target]; isPage && anchor != "" && !slices.Contains(headings, anchor) {
				t.Errorf("%s: %s has no heading #%s", page.path, target, anchor)
			}
		}
	}
}
