package script

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// mountOverlays gives this thread a view of the file system in which every write goes to the run's private folder
// root, or fails. The needed paths must lie under an overlay, and the hidden files are taken out of the view.
func mountOverlays(root string, needed, hidden []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	points, err := mountPoints()
	if err != nil {
		return err
	}
	// Everything becomes read-only but the private folder, and /proc, which drivers of graphics cards write.
	// The private folder is then used as ".", which no overlay can hide.
	writable := &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}
	if err := errors.Join(
		unix.Mount(root, root, "", unix.MS_BIND, ""),
		unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}),
		unix.MountSetattr(unix.AT_FDCWD, root, 0, writable),
		unix.MountSetattr(unix.AT_FDCWD, "/proc", 0, writable),
		os.Chdir(root),
	); err != nil {
		return err
	}
	for _, lower := range append(lowers("/", points), "/dev/shm") {
		if cover(lower) == nil { // otherwise it stays read-only
			needed = slices.DeleteFunc(needed, func(path string) bool { return within(path, lower) })
		}
	}
	if len(needed) > 0 {
		return fmt.Errorf("no overlay can hold %s", needed[0])
	}
	if err := unix.Mount(scratchDir, filepath.Join(root, scratchDir), "", unix.MS_BIND, ""); err != nil {
		return err
	}
	for _, path := range hidden {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(os.Chdir(dir), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
}

// lowers lists the folders in dir that get an overlay. A folder with mounts below it cannot have one, so its
// own folders are tried, if the script is expected to go there.
func lowers(dir string, points []string) (dirs []string) {
	entries, _ := os.ReadDir(dir) // the script could not list it either
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case !entry.IsDir() || slices.Contains([]string{"/dev", "/proc", "/sys", "/run"}, path):
		case !slices.ContainsFunc(points, func(point string) bool { return strings.HasPrefix(point, path+"/") }):
			dirs = append(dirs, path)
		case exists(filesDir, path):
			dirs = append(dirs, lowers(path, points)...)
		}
	}
	return dirs
}

// cover mounts an overlay on lower. It is volatile, since what a run writes need never reach the disk.
func cover(lower string) error {
	options := "userxattr,volatile"
	for _, layer := range [][2]string{{"lower", lower}, {"upper", filesDir + lower}, {"work", "work" + lower}} {
		if err := os.MkdirAll(layer[1], 0o755); err != nil {
			return err
		}
		options += "," + layer[0] + "dir=" + strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace(layer[1])
	}
	return unix.Mount("overlay", lower, "overlay", 0, options)
}

func mountPoints() (points []string, err error) {
	table, err := os.ReadFile("/proc/self/mounts")
	for line := range strings.Lines(string(table)) {
		point, _ := strconv.Unquote(`"` + strings.Fields(line)[1] + `"`) // a space is written \040
		points = append(points, point)
	}
	return points, err
}
