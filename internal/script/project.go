package script

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Files that nothing names are copied, smallest first, within these limits.
const (
	maxFiles = 2000
	maxBytes = 32 << 20
)

// A project is what a script is expected to use of the user's files. All its paths are absolute.
type project struct {
	dir   string // the working folder, without links
	alias string // the working folder as the shell spells it
	home  string
	data  string
	named []string // the paths that the command and the source files spell out, as in "../data" or "~/score.txt"
	tree           // what a copy holds
}

// A tree lists files and the folders that hold them.
type tree struct {
	files        map[string]fs.FileInfo
	dirs         []string
	environments []string // of Python or conda, which are not entered
	omitted      []string
}

// pathLiteral matches a path that starts at the root, the home folder or the parent folder.
var pathLiteral = regexp.MustCompile(`(?:^|[\s"'=:>(])((?:~|\.\.|[A-Z]:)?[/\\][^\s"'()<>|;*]+)`)

// survey chooses what a copy holds: the working folder within the limits, whatever the command or a source file
// names in it or near it, and all that the options name.
func (p *project) survey(o Options) (err error) {
	if p.alias, err = os.Getwd(); err != nil {
		return err
	}
	p.dir, p.files = resolve(p.alias), map[string]fs.FileInfo{}
	if home, err := os.UserHomeDir(); err == nil {
		p.home = resolve(home)
	}
	p.data = p.absolute(o.Data)
	p.walk(p.dir, maxFiles)
	bySize := slices.SortedFunc(maps.Keys(p.files), func(a, b string) int {
		return cmp.Or(cmp.Compare(p.files[a].Size(), p.files[b].Size()), cmp.Compare(a, b))
	})
	text := []byte(strings.Join(o.Command, " "))
	for _, path := range slices.Concat(o.Command, bySize) {
		if len(text) < 4<<20 {
			text = fmt.Appendf(text, "\n%s", source(path))
		}
	}
	var size int64
	for _, path := range bySize {
		if size += p.files[path].Size(); size > maxBytes && !bytes.Contains(text, []byte(filepath.Base(path))) {
			p.omitted = append(p.omitted, path)
			delete(p.files, path)
		}
	}
	for _, match := range pathLiteral.FindAllStringSubmatch(string(text), maxFiles) {
		path := match[1]
		if path[0] == '~' {
			path = p.home + path[1:]
		}
		path = p.absolute(path)
		switch p.named = append(p.named, path); {
		case filepath.IsAbs(match[1]): // it does not lead into the copy
		case mode(path).IsRegular():
			p.walk(path, unlimited)
		case mode(filepath.Dir(path)).IsDir(): // a run may create the file there
			p.dirs = append(p.dirs, filepath.Dir(path))
		}
	}
	for _, path := range append([]string{o.Data}, o.Copy...) {
		if path == "" {
			continue
		}
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("cannot copy: %w", err)
		}
		path = p.absolute(path)
		p.walk(path, unlimited)
		p.omitted = slices.DeleteFunc(p.omitted, func(omitted string) bool { return within(omitted, path) })
	}
	return nil
}

var sourceExtensions = []string{
	".py", ".r", ".rmd", ".qmd", ".jl", ".sh", ".ipynb", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".env",
}

// source returns the content of a source file, and nil for any other.
func source(path string) (text []byte) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxBytes &&
		slices.Contains(sourceExtensions, strings.ToLower(filepath.Ext(path))) {
		text, _ = os.ReadFile(path) // the script could not read it either
	}
	return text
}

// ignored are the names of version control and of caches and application data, which hold no work of the user's.
var ignored = []string{".git", ".hg", ".svn", "__pycache__", ".cache", "Library", "AppData"}

const unlimited = 1 << 30

// walk adds the files and folders at or below root, breadth first and through links.
// It omits a folder below root that would bring the entries past limit.
func (t *tree) walk(root string, limit int) {
	type place struct {
		path  string
		above []fs.FileInfo // a link to one of these would never end
	}
	entries := 0
	for queue := []place{{path: root}}; len(queue) > 0; queue = queue[1:] {
		path, above := queue[0].path, queue[0].above
		info, err := os.Stat(path)
		switch {
		case err != nil || slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }):
		case info.Mode().IsRegular():
			t.files[path] = info
		case !info.IsDir():
		case path != root && (exists(path, "pyvenv.cfg") || exists(path, "conda-meta")):
			t.environments = append(t.environments, path)
		default:
			children, err := os.ReadDir(path)
			t.dirs = append(t.dirs, path)
			if err != nil || path != root && entries+len(children) > limit {
				t.omitted = append(t.omitted, path)
				continue
			}
			entries += min(len(children), limit/2) // a crowded root leaves room for the folders in it
			above = append(slices.Clip(above), info)
			for _, child := range children {
				if name := child.Name(); !slices.Contains(ignored, name) && !strings.HasPrefix(name, rootPrefix) {
					queue = append(queue, place{filepath.Join(path, name), above})
				}
			}
		}
	}
}

func (p *project) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.dir, path)
}

// resolve removes the links from as much of an absolute path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}

func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// mode is that of the file at a path, and fs.ModeIrregular if there is none.
func mode(path string) fs.FileMode {
	if info, err := os.Stat(path); err == nil {
		return info.Mode()
	}
	return fs.ModeIrregular
}

func exists(dir, name string) bool { return mode(filepath.Join(dir, name)) != fs.ModeIrregular }
