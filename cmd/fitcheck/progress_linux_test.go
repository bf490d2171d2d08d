package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// The first hundredth of this simulation takes hours, so no report of progress comes while the test waits.
func TestTheBarAppearsBeforeTheFirstStepEnds(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("no terminal can be made:", err)
	}
	defer screen.Close()
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0) != nil {
		t.Fatal("cannot unlock the terminal:", err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("fitcheck", "simulate", "-n", "1000", "--samples", "100000000000", "--max-work", "1e30")
	cmd.Stderr = terminal
	err = cmd.Start()
	if terminal.Close(); err != nil {
		t.Fatal(err)
	}
	end := func() { _ = cmd.Process.Kill() } // which also ends the read
	defer time.AfterFunc(30*time.Second, end).Stop()
	if shown, err := bufio.NewReader(screen).ReadString('%'); err != nil {
		t.Errorf("the terminal shows %q, and no bar", shown)
	}
	end()
	_ = cmd.Wait()
}
