package props

// theorems guard the oracle. They hold as equal fractions, and say nothing about a user's code.
var theorems = []Law{}
