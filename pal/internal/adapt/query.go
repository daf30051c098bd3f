package adapt

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// SplitQuery gives a base URL less its query, which the SDKs would drop, and an
// option for each value in that, such as Azure's api-version.
func SplitQuery[Option any](baseURL string, add func(name, value string) Option) (base string, options []Option) {
	base, query, _ := strings.Cut(baseURL, "?")
	values, _ := url.ParseQuery(query)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			options = append(options, add(name, value))
		}
	}
	return base, options
}
