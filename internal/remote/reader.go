package remote

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	marker     = "@fitcheck " // starts each line that is a message
	maxMessage = 64 << 20     // bytes
)

// reader picks the messages out of a process's standard output.
type reader struct {
	in    *bufio.Reader
	noise io.Writer // gets all other lines
	limit int
	line  []byte
}

func newReader(in io.Reader, noise io.Writer) *reader {
	return &reader{in: bufio.NewReaderSize(in, 64<<10), noise: noise, limit: maxMessage}
}

// next returns the next message, or io.EOF if the output ends before one is complete.
func (r *reader) next() (*message, error) {
	for {
		marked, err := r.readLine()
		if err != nil {
			return nil, err
		}
		if !marked {
			continue
		}
		m, text := new(message), bytes.TrimSpace(r.line[len(marker):])
		if err = json.Unmarshal(text, m); err == nil {
			err = m.check()
		}
		if err != nil {
			return nil, fmt.Errorf("broke the protocol with %.60q: %w", text, err)
		}
		return m, nil
	}
}

// readLine keeps a marked line in r.line, and passes on any other, however long.
func (r *reader) readLine() (marked bool, err error) {
	r.line = r.line[:0]
	for first := true; ; first = false {
		chunk, err := r.in.ReadSlice('\n')
		marked = marked || first && bytes.HasPrefix(chunk, []byte(marker))
		switch {
		case marked && len(r.line)+len(chunk) > r.limit:
			return true, fmt.Errorf("sent a message past the limit of %d MiB", r.limit>>20)
		case marked:
			r.line = append(r.line, chunk...)
		case !first || len(bytes.TrimSpace(chunk)) > 0: // adapters put an empty line before a message
			_, _ = r.noise.Write(chunk)
		}
		if err == nil {
			return marked, nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return marked, io.EOF
		}
	}
}
