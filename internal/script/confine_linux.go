package script

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// confinements lists the protections to try. A user namespace knows one user and one group, so its overlay
// cannot change the files of a folder that is shared with others.
func confinements() []Protection {
	var dir unix.Stat_t
	uid, gid := os.Geteuid(), os.Getegid()
	if uid != 0 && unix.Stat(".", &dir) == nil && (int(dir.Uid) != uid || int(dir.Gid) != gid) {
		return []Protection{Landlock, Overlay}
	}
	return []Protection{Overlay, Landlock}
}

// helperName is the name under which this program starts itself, to confine a process and then become the command.
const helperName = "fitcheck-confine"

// A confinement is the helper's first argument.
type confinement struct {
	Protection     Protection
	Root           string // the run's private folder
	Needed, Hidden []string
}

// confine makes cmd start through the helper.
func (r *run) confine(cmd *exec.Cmd) {
	if r.protection == Checked {
		return
	}
	argument, _ := json.Marshal(confinement{r.protection, r.folder, []string{r.dir, resolve(r.data)}, r.hidden})
	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{helperName, string(argument)}, cmd.Args...)
	if uid, gid := os.Geteuid(), os.Getegid(); r.protection == Overlay && uid != 0 {
		attr := cmd.SysProcAttr
		attr.Cloneflags = unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE}
	}
}

// init is the helper. It runs on the main thread, whose namespace the command inherits.
func init() {
	if os.Args[0] != helperName {
		return
	}
	var c confinement
	err := json.Unmarshal([]byte(os.Args[1]), &c)
	if err == nil {
		err = c.enter()
	}
	if err == nil {
		err = unix.Exec(os.Args[2], os.Args[2:], os.Environ())
	}
	fmt.Fprintln(os.Stderr, "fitcheck: cannot confine the script:", err)
	os.Exit(1)
}

func (c confinement) enter() error {
	if c.Protection == Overlay {
		return mountOverlays(c.Root, c.Needed, c.Hidden)
	}
	// Before its third version Landlock lets any file be truncated. Semaphores and graphics cards need /dev and /proc.
	return landlock.V3.RestrictPaths(landlock.RODirs("/"), landlock.RWDirs(c.Root).WithRefer(),
		landlock.RWFiles("/dev", "/proc"), landlock.RWDirs("/dev/shm").IgnoreIfMissing())
}
