// Package recipes holds the built-in recipes and their tests.
//
//	data, err := recipes.FS.ReadFile("ask.yaml")
package recipes

import "embed"

// FS holds NAME.yaml and NAME.test.yaml for each built-in recipe.
//
//go:embed *.yaml
var FS embed.FS
