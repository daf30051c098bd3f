package redact

// Prepare starts to load the rules on another core, for a program that is sure to need them soon.
func Prepare() { go defaultRules() }
