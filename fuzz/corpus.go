package fuzz

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const upgradeStep = "go run github.com/fitcheck/fitcheck/fuzz/upgrade"

// savedFrames reads the frames of the entries in a target's folder, by their text.
func savedFrames(target string) (map[string]*frame, error) {
	frames := map[string]*frame{}
	paths, _ := filepath.Glob(filepath.Join("testdata", "fuzz", target, "*")) // a target's name is no pattern
	for _, path := range paths {
		entry, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if bytes.Contains(entry, []byte("\nuint16(")) {
			return nil, fmt.Errorf("%s is of format 1, which names its law by position. "+
				"With the target's subjects as they were, run this here:\n\t%s", path, upgradeStep)
		}
		text, f := "", new(frame)
		_, err = fmt.Sscanf(string(entry), "go test fuzz v1\nstring(%q)", &text)
		if err != nil || json.Unmarshal([]byte(text), f) != nil || f.Format != format || len(f.Laws)*len(f.Cases) == 0 {
			return nil, fmt.Errorf("%s is no corpus entry of format %d", path, format)
		}
		frames[text] = f
	}
	return frames, nil
}
