package converse

import (
	"context"
	"errors"
	"fmt"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// miss is a mistake of the model's that it can mend once it is told.
type miss struct {
	message string     // for the model, and in the end for the person
	hint    string     // for the person
	kind    fault.Kind // of the step's error, if the tries run out
	sources []string   // files whose text the message may quote
}

func (m *miss) Error() string { return m.message }

func (m *miss) final() error {
	return fault.New(m.kind, "no usable reply in %d tries: %s", 1+repairs, m.message).WithHint("%s", m.hint)
}

func asMiss(err error) (*miss, bool) {
	return errors.AsType[*miss](err)
}

func outOfForm(err error) *miss {
	return &miss{message: err.Error(), hint: "try another --model, or --format whole with one file"}
}

func outOfScope(format string, args ...any) *miss {
	return &miss{message: fmt.Sprintf(format, args...), kind: fault.Refused, hint: "name that file among those to change, if the model may change it"}
}

func dropsCode(path, line string) *miss {
	return &miss{
		message: fmt.Sprintf("in %s, the placeholder %q stands for text that would be lost; write that text out in full, or change only the lines that differ", path, line),
		hint:    "try --format edits, or another --model",
	}
}

// misfit turns the sandbox's error over a change into a miss, unless no reply could mend it.
func misfit(ctx context.Context, path string, err error) error {
	if ends(ctx, err) || fault.From(err).Kind == fault.Refused {
		return err
	}
	return &miss{message: explain(err), sources: []string{path}, hint: "try another --model, or --format whole with one file"}
}

// ends tells whether err must end the step, and never be handed to the model.
func ends(ctx context.Context, err error) bool {
	f := fault.From(err)
	return ctx.Err() != nil || f.Fatal || f.Kind == fault.Interrupted || errors.Is(err, context.DeadlineExceeded)
}

// explain words an error for the model.
func explain(err error) string {
	f := fault.From(err)
	if f.Hint == "" {
		return f.Error()
	}
	return f.Error() + "\n(" + f.Hint + ")"
}
