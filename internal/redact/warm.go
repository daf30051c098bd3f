package redact

// Warm does ahead of time what the first scan would. It loads the keywords, and the
// rules whose keywords ("sk", "key", "ey", "s.") stand in almost any prose.
func Warm() { defaultRules().find("", "Ask for the keys.") }
