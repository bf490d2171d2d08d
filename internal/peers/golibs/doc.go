// Package golibs audits released Go libraries, gonum and golearn. It has only
// tests, and is a module of its own so that golearn, which needs cgo, stays out
// of fitcheck's dependencies. The findings are in docs/findings-go.md.
package golibs
