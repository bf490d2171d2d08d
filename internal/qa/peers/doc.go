// Package peers audits released Python and R libraries, and holds the verdicts of docs/findings.md.
//
// Its tests need the libraries that install.sh installs, and run only when
// FITCHECK_PYTHON names that Python. `make peers` does both.
package peers
