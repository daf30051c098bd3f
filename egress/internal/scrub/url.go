package scrub

import (
	"net/url"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

var address = lazy.Regexp(`[^\s"'<>]*(://|\?\w[^\s"'<>=]*=)[^\s"<>]*`)

// URLs drops the credentials and the query values from each address in text.
func URLs(text string) string {
	if !strings.ContainsAny(text, "@?#") {
		return text
	}
	return address().ReplaceAllStringFunc(text, cleanURL)
}

// cleanURL works on the text, since an address in an error need not parse.
func cleanURL(text string) string {
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		host := rest[:strings.IndexAny(rest+"/", "/?#")]
		text = scheme + "://" + rest[strings.LastIndex(host, "@")+1:]
	}
	text, _, _ = strings.Cut(text, "#")
	base, query, ok := strings.Cut(text, "?")
	if !ok {
		return text
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		pairs[i] = pair[:strings.Index(pair, "=")+1] + hidden
	}
	return base + "?" + strings.Join(pairs, "&")
}

func urlSecrets(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	secret, ok := u.User.Password()
	if !ok {
		secret = u.User.Username()
	}
	secrets := []string{secret}
	for _, values := range u.Query() {
		secrets = append(secrets, values...)
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < shortestKey })
}
