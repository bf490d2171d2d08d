package script

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// maxWatched limits the files of a snapshot below each place.
const maxWatched = 50_000

// snapshot lists the files that a script is likely to write outside its copy: those in the working folder, the home
// folder, and the paths that the command, the source files and the environment name, but for the [ignored] folders.
// It leaves out the temporary folder as a whole, which other programs keep changing.
func (s *Script) snapshot() map[string]fs.FileInfo {
	places := slices.Concat([]string{s.dir, s.home, s.data}, s.named, s.environments)
	for _, variable := range os.Environ() {
		if name, path, _ := strings.Cut(variable, "="); filepath.IsAbs(path) && !strings.HasPrefix(name, "XDG_") {
			places = append(places, filepath.Clean(path))
		}
	}
	t := tree{files: map[string]fs.FileInfo{}}
	for place := range data.Set(places) {
		if place == s.dir || place == s.home || !within(s.root, place) && !within(place, "/proc") {
			t.walk(place, maxWatched)
		}
	}
	for _, output := range []*os.File{os.Stdout, os.Stderr} { // fitcheck's own may be files
		own, _ := output.Stat() // nil is the same as no file
		maps.DeleteFunc(t.files, func(_ string, info fs.FileInfo) bool { return os.SameFile(info, own) })
	}
	return t.files
}

// compare returns an error that names the files that were written, made or removed between two snapshots.
// It goes by their sizes and times, and uses up the first snapshot.
func compare(before, after map[string]fs.FileInfo) error {
	for path, now := range after {
		if old := before[path]; old != nil && old.Size() == now.Size() && old.ModTime().Equal(now.ModTime()) {
			delete(before, path)
		} else {
			before[path] = now
		}
	}
	if len(before) == 0 {
		return nil
	}
	return fmt.Errorf("stopped before any run on altered data: this system cannot confine the script, and its "+
		"first run, on the real data, seems to have written outside its copy of the folder. Changed: %s\n"+
		"Let the script write by relative paths, or try again if another program made the change",
		brief(slices.Sorted(maps.Keys(before))))
}

// brief lists the first few names, and counts the rest.
func brief(names []string) string {
	if len(names) > 5 {
		names = append(names[:5:5], fmt.Sprintf("%d more", len(names)-5))
	}
	return strings.Join(names, ", ")
}
