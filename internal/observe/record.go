package observe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Record holds the events of one run, process by process in the order in which they started.
type Record struct {
	Events []*Event
	dir    string
}

// Load reads the record that observers left in dir.
func Load(dir string) (*Record, error) {
	r := &Record{dir: dir}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok && err == nil {
			err = r.load(filepath.Join(dir, stem))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the observer's record: %w", err)
	}
	turns, fits := map[string]int{}, map[string]int{}
	for _, e := range r.Events {
		place := fmt.Sprint(e.Kind, e.At, e.Callers)
		if e.Kind == Step || e.Kind == Metric {
			place += e.Name
		}
		turns[place]++
		e.Key = fmt.Sprint(place, " ", turns[place])
		// A model that was copied, or saved and loaded, is taken for the last fit of its class and settings.
		if e.Kind == Fit {
			fits[e.Name+e.Settings] = e.Model
		} else if e.Kind == Predict && e.Model == 0 {
			e.Model = fits[e.Name+e.Settings]
		}
	}
	return r, nil
}

// load adds the events of one process. It numbers the models past those of earlier processes.
func (r *Record) load(stem string) error {
	text, err := os.ReadFile(stem + ".jsonl")
	if err != nil {
		return err
	}
	models := 0
	for _, e := range r.Events {
		models = max(models, e.Model)
	}
	file := &valueFile{path: stem + ".bin", codes: map[int64][]float32{}}
	frames, levels := map[int]*Frame{}, map[int64][]string{}
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) { // a kill may cut the last line short
		var entry struct {
			Event
			ID, Rows int // these four are a frame's
			Columns  []*Column
			Index    *Column
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			return err
		}
		if entry.Kind == "frame" {
			for _, c := range append(entry.Columns, entry.Index) {
				if c == nil {
					continue
				}
				if c.Levels != nil {
					levels[c.At] = c.Levels
				}
				c.file, c.rows, c.Levels = file, entry.Rows, levels[c.At]
			}
			frames[entry.ID] = &Frame{Rows: entry.Rows, Columns: entry.Columns, Index: entry.Index}
			continue
		}
		e := &entry.Event
		for _, f := range e.frames() {
			if *f != nil {
				*f = frames[(*f).id]
			}
		}
		if e.Model != 0 {
			e.Model += models
		}
		r.Events = append(r.Events, e)
	}
	return nil
}

// frames lists the fields that refer to a frame.
func (e *Event) frames() []**Frame {
	fields := []**Frame{&e.X, &e.Y, &e.Weights, &e.Out, &e.OutY}
	for _, list := range [][]*Frame{e.Inputs, e.Outputs, e.Origins} {
		for i := range list {
			fields = append(fields, &list[i])
		}
	}
	for i := range e.Folds {
		fields = append(fields, &e.Folds[i].Train, &e.Folds[i].Test)
	}
	for i := range e.Validation {
		fields = append(fields, &e.Validation[i].X, &e.Validation[i].Y)
	}
	return fields
}
