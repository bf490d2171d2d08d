//go:build unix

package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
)

func TestSignalsEndALongRun(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		cmd := exec.CommandContext(t.Context(), "fitcheck", "exact", "-", "-n", "15",
			"--method", "sequences", "--max-work", "1e20")
		cmd.Stdin = strings.NewReader("A title\nx,y\n0,0\n0,1\n1,0\n1,1\n")
		pipe, err := cmd.StderrPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		stderr := bufio.NewReader(pipe)
		if _, err := stderr.ReadString('\n'); err != nil { // the note on the title shows that the run has begun
			t.Fatal(err)
		}
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		rest, _ := io.ReadAll(stderr)
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || string(rest) != "fitcheck: interrupted\n" {
			t.Errorf("%v: %v, after %q", signal, err, rest)
		}
	}
}

func TestWorkThatIgnoresItsContextIsGivenUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := command{Command: new(cobra.Command)}
	c.SetContext(ctx)
	err := c.interruptible(func() error {
		cancel()
		<-t.Context().Done()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
