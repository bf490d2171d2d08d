// Package observe runs a script with an observer inside it, and reads what that records: the tables that the script
// reads, and its splits, fits, predictions and metrics. It draws no conclusions. The observers of Python and R are in
// adapters/observer, and docs/leaks-python.md says what they see.
//
// # Instructions
//
// An observer is told what to do by environment variables:
//
//	FITCHECK_OBSERVE  the folder for the record, which also holds the edits
//	FITCHECK_FOLDER   the working folder, to which paths in the record are relative
//	FITCHECK_SEED     the seed of the generators that the script does not seed
//	FITCHECK_TRACE    the number of cells up to which statements are traced
//	FITCHECK_START    the time in seconds since 1970, after which a file counts as written by the run
//	FITCHECK_DRAW     1 if plots must be drawn
//	FITCHECK_REPLAY   the folder of the real run's record, where the observer saved its splits in a form of its own
//
// The file edits.tsv has a line for the table to alter, if any: the name of a file, and the table's rows, columns,
// whether the run wrote it (true or false), and source. The named file has four float64 for each [Cell].
//
// # The record
//
// Each process writes two files, named by the time at which it began to record. The .bin file holds columns of
// little-endian float64, with NaN for a gap. The .jsonl file has one JSON object on each line: a frame or an event.
//
// A frame has "kind": "frame", an id, and the fields of [Frame] in lower case, as its columns have those of [Column].
// A wide sparse matrix or a stack of images is stored as four fixed projections. An event has the fields of [Event]
// in lower case, and refers to earlier frames by their ids.
package observe
