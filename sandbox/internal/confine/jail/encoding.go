//go:build linux || darwin

package jail

import (
	"bufio"
	"strconv"
	"strings"
)

// codec carries a Spec to the supervisor as texts that each end in NUL, the one
// byte that no path or argument holds. JSON would spoil those that aren't UTF-8, and
// gob takes about 0.2 ms to set up in each new supervisor.
type codec func(text *string)

func encode(spec *Spec) string {
	var out strings.Builder
	codec(func(text *string) { out.WriteString(*text + "\x00") }).spec(spec)
	return out.String()
}

func decode(in *bufio.Reader) (spec *Spec, err error) {
	spec = &Spec{}
	codec(func(text *string) {
		if err == nil {
			*text, err = in.ReadString(0)
			*text = strings.TrimSuffix(*text, "\x00")
		}
	}).spec(spec)
	return spec, err
}

// spec visits every field, in the one order that serves both directions.
func (c codec) spec(s *Spec) {
	c.texts((*string)(&s.Kind), &s.Dir, &s.Empty[0], &s.Empty[1], &s.Overlay.Upper, &s.Overlay.Work, &s.Overlay.At)
	c.flag(&s.Self)
	c.flag(&s.Loopback)
	c.number(&s.MaxABI)
	c.number(&s.User)
	c.number(&s.Group)
	for _, texts := range []*[]string{&s.Argv, &s.Env, &s.Overlay.Lower} {
		list(c, texts, c)
	}
	for _, mounts := range []*[]Mount{&s.Read, &s.Write} {
		list(c, mounts, func(m *Mount) {
			c.texts(&m.From, &m.At)
			c.flag(&m.System)
		})
	}
	list(c, &s.Links, func(l *Link) { c.texts(&l.Path, &l.Target) })
}

func (c codec) texts(texts ...*string) {
	for _, text := range texts {
		c(text)
	}
}

func (c codec) number(n *int) {
	text := strconv.Itoa(*n)
	c(&text)
	*n, _ = strconv.Atoi(text)
}

func (c codec) flag(b *bool) {
	text := strconv.FormatBool(*b)
	c(&text)
	*b = text == "true"
}

func list[T any](c codec, items *[]T, visit func(*T)) {
	count := len(*items)
	c.number(&count)
	if count != len(*items) {
		*items = make([]T, count)
	}
	for i := range *items {
		visit(&(*items)[i])
	}
}
