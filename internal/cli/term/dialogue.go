package term

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// errQuit ends a dialogue with nothing approved.
var errQuit = errors.New("quit")

// option is an answer. Its first letter will do.
type option struct{ word, help string }

// dialogue is a series of questions, during which the live line stays away.
type dialogue struct {
	palette
	t    *Terminal
	keys *keyboard
}

// withDialogue runs talk at the terminal. Quitting and the end of input aren't errors: they approve nothing.
func (t *Terminal) withDialogue(talk func(dialogue) error) error {
	t.asking.Lock()
	defer t.asking.Unlock()
	keys := t.keyboard()
	if keys == nil {
		return fault.New(fault.Declined, "there is no terminal to ask at").WithHint("run it in a terminal, or answer with --yes")
	}
	t.pause(true)
	defer t.pause(false)
	if err := talk(dialogue{keys.screen.palette, t, keys}); !errors.Is(err, errQuit) {
		return err
	}
	return nil
}

func (t *Terminal) pause(paused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.erase()
	t.live.paused = paused
	t.live.midLine = false // the person's Enter ended the prompt's line
}

func (d dialogue) say(text string) { d.t.write(d.keys.screen, text) }

// readLine ends the prompt's line itself if no Enter does.
func (d dialogue) readLine(ctx context.Context) (string, error) {
	line, err := d.keys.line(ctx)
	if err != nil {
		d.say("\n")
	}
	return line, err
}

// choose asks until it gets one of the options, and returns its letter. Enter alone is "n".
func (d dialogue) choose(ctx context.Context, prompt string, options ...option) (byte, error) {
	for {
		d.say(prompt + " ")
		line, err := d.readLine(ctx)
		if err != nil {
			return 0, err
		}
		if line = strings.ToLower(strings.TrimSpace(line)); line == "" {
			return 'n', nil
		}
		help := ""
		for _, o := range options {
			if line == o.word || line == o.word[:1] {
				return o.word[0], nil
			}
			help += fmt.Sprintf("  %s  %s\n", d.paint(Bold, o.word[:1]), o.help)
		}
		d.say(help + d.paint(Dim, "Type a letter, then Enter. Enter alone means no.") + "\n")
	}
}

// page is say for text that may be longer than the window.
func (d dialogue) page(text string) { d.t.page(d.keys.screen, text) }

// prompt adds its keys to a question, breaking the line between two of them if the window is narrow.
func (d dialogue) prompt(question string, keys []string) string {
	const roomToType = 4
	text := question + " [y/N,"
	used := widthOf(withoutColour(text))
	for _, key := range slices.Concat(keys, []string{"? help"}) {
		key = " " + key + ","
		if used+len(key)+roomToType > d.keys.screen.columns() {
			text += "\n "
			used = 1
		}
		text += key
		used += len(key)
	}
	return strings.TrimSuffix(text, ",") + "]"
}

// YesNo asks one question. With no terminal it fails as Declined.
func (t *Terminal) YesNo(ctx context.Context, prompt string) (yes bool, err error) {
	err = t.withDialogue(func(d dialogue) error {
		yes, err = d.yesNo(ctx, prompt)
		return err
	})
	return yes, err
}

func (d dialogue) yesNo(ctx context.Context, prompt string) (bool, error) {
	d.keys.discard()
	letter, err := d.choose(ctx, d.paint(Bold, prose(strings.TrimSpace(prompt)))+" [y/N]", option{"yes", "yes"}, option{"no", "no"})
	return letter == 'y', err
}
