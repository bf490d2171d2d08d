package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
)

const (
	marker     = "@fitcheck " // starts each line that is a message
	maxMessage = 64 << 20     // bytes
)

// reader picks the messages out of an adapter's output.
type reader struct {
	source *io.LimitedReader // ends a line at the limit
	lines  *bufio.Reader
	noise  io.Writer // gets all other lines
	limit  int64
}

func newReader(in io.Reader, noise io.Writer) *reader {
	source := &io.LimitedReader{R: in}
	return &reader{source, bufio.NewReaderSize(source, 64<<10), noise, maxMessage}
}

// next returns the next message, or io.EOF if the output ends before one is complete.
func (r *reader) next() (*message, error) {
	for {
		r.source.N = r.limit
		line, err := r.lines.ReadBytes('\n')
		text, marked := bytes.CutPrefix(line, []byte(marker))
		switch text = bytes.TrimSpace(text); {
		case marked && err == nil:
			return decode(text)
		case marked && r.source.N == 0:
			return nil, fmt.Errorf("sent a message past the limit of %d MiB", r.limit>>20)
		case !marked && len(text) > 0: // adapters put an empty line before a message
			_, _ = r.noise.Write(line)
		}
		if err != nil && r.source.N > 0 {
			return nil, io.EOF
		}
	}
}

func decode(text []byte) (*message, error) {
	m := new(message)
	if err := cmp.Or(json.Unmarshal(text, m), m.check()); err != nil {
		return nil, fmt.Errorf("broke the protocol with %.60q: %w", text, err)
	}
	return m, nil
}
