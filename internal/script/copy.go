package script

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Omitted is a sentence that names what the runs cannot see of the working folder, or is empty.
func (s *Script) Omitted() string {
	if s.protection != Checked || len(s.omitted) == 0 {
		return ""
	}
	return "The copies of the folder leave out " + brief(s.omitted) + ", for their size; --copy PATH takes one in."
}

// copyProject fills the run's folder with the project's files, replacing a file under each of its names.
func (r *run) copyProject() (err error) {
	for _, dir := range r.dirs {
		err = errors.Join(err, os.MkdirAll(r.mirror(dir), 0o700))
	}
	for path, info := range r.files {
		if !mode(r.mirror(path)).IsRegular() && !slices.Contains(r.hidden, path) {
			err = errors.Join(err, r.copyFile(path, info))
		}
	}
	for _, dir := range r.environments {
		_ = os.Symlink(dir, r.mirror(dir)) // Windows may forbid links, and then the command must name it in full
	}
	if r.protection == Checked || err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(r.mirror(r.home), 0o700), r.linkRest(string(filepath.Separator)))
}

func (r *run) copyFile(path string, info fs.FileInfo) error {
	to := r.mirror(path)
	if replaced, _ := os.Stat(r.data); r.WriteData != nil && os.SameFile(replaced, info) {
		return create(to, 0o600, r.WriteData)
	}
	original, err := os.Open(path)
	if err != nil {
		return nil // the script could not read it either
	}
	defer original.Close()
	var from io.Reader = original
	if text := source(path); text != nil {
		from = strings.NewReader(r.redirect(string(text)))
	}
	err = create(to, info.Mode(), func(w io.Writer) error {
		_, err := io.Copy(w, from)
		return err
	})
	return errors.Join(err, os.Chtimes(to, time.Time{}, info.ModTime())) // make and caches go by it
}

// linkRest links to whatever the copy lacks at or below dir. A confined run can read it, and cannot write it.
func (r *run) linkRest(dir string) (err error) {
	entries, _ := os.ReadDir(dir) // the script could not list it either
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch info, missing := os.Lstat(r.mirror(path)); {
		case missing == nil && info.IsDir():
			err = errors.Join(err, r.linkRest(path))
		case missing != nil && !slices.Contains(r.hidden, path):
			err = errors.Join(err, os.Symlink(path, r.mirror(path)))
		}
	}
	return err
}

// redirect turns each absolute path of the working folder or the data file in text to the run's copy.
func (r *run) redirect(text string) string {
	paths := data.Filter([]string{r.data, r.dir, r.alias}, func(path string) bool {
		return path != filepath.Dir(path) && strings.Contains(text, path)
	})
	if r.protection == Overlay || len(paths) == 0 {
		return text
	}
	oneOf := strings.Join(data.Map(paths, regexp.QuoteMeta), "|")
	whole := regexp.MustCompile(`(^|[^\w./-]|///?)(` + oneOf + `)($|[^\w.-])`)
	return whole.ReplaceAllStringFunc(text, func(match string) string {
		parts := whole.FindStringSubmatch(match)
		if parts[2] == r.alias {
			parts[2] = r.dir
		}
		return parts[1] + r.mirror(parts[2]) + parts[3]
	})
}

// create writes a file that only its owner can use.
func create(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode&0o700|0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// remove deletes a run's folder, even one in which the script has closed a folder to writing.
func remove(root string) {
	if os.RemoveAll(root) == nil {
		return
	}
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(root)
}
