//go:build unix

package remote

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// watchGrandchild calls end once a hanging subject has started a child, and
// returns when that child is gone, which closes a named pipe.
func watchGrandchild(t *testing.T, begin func() (end func())) {
	dir := t.TempDir()
	path := filepath.Join(dir, "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("REMOTETEST_FIFO", path)
	t.Setenv("TMPDIR", dir)
	end := begin()
	fifo, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer fifo.Close()
	if _, err := fifo.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	end()
	if _, err := io.ReadAll(fifo); err != nil {
		t.Fatal(err)
	}
}

func TestNoChildOutlivesAnInterrupt(t *testing.T) {
	watchGrandchild(t, func() func() {
		ctx, cancel := context.WithCancel(context.Background())
		s, err := Start(ctx, options("adapter", "hang"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		go func() { _, _ = study(s, "hang") }()
		return cancel
	})
}

func TestNoChildOutlivesAKill(t *testing.T) {
	watchGrandchild(t, func() func() {
		cmd := exec.Command("auditor")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return func() {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	})
}
