// Package golibs audits released Go libraries. It has only tests, and is a
// module of its own so that they stay out of fitcheck's dependencies. The
// findings are in docs/findings.md.
package golibs
