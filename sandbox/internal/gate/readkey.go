package gate

import "fmt"

// ReadKey is the same for rights that limit reading by the same globs, and "" for those that don't limit it.
func (r *Rights) ReadKey() (key string) {
	for ; r != nil; r = r.outer {
		if r.read != nil {
			key += fmt.Sprintf("%q", r.read)
		}
	}
	return key
}

// IsSecretName reports whether a file or folder of that name is Secret wherever it lies.
func IsSecretName(name string, isDir bool) bool { return secretRule(name, isDir) != "" }
