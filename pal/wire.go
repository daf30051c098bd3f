package pal

import (
	"context"
	"io"
	"net/http"
)

// Wire is a provider's only way out. Whatever goes through it is on disk in
// the trail before it is sent.
type Wire struct {
	// HTTP refuses redirects and other hosts, and fails a stream that goes silent.
	HTTP *http.Client
	// Run starts a program and waits for it. A non-zero exit is not an error.
	Run func(context.Context, Process) (Exit, error)
	// Progress takes each piece of a reply's text as it arrives.
	Progress func(text string)
}

// Process is a program that passes data on. It runs in an empty folder of its
// own, with only the environment given.
type Process struct {
	Argv  []string
	Env   []string          // as NAME=VALUE; never recorded
	Stdin []byte            // recorded as the attempt's body
	Files map[string]string // written to its folder by name, and recorded
	// Destination says where the program sends data. Left empty, it is the program's name.
	Destination string
	// Note is kept with the attempt, for what the record can't show.
	Note string
	// Collect names a folder, made inside the program's own, whose files are
	// added to the attempt when the program ends.
	Collect string
	Stdout  io.Writer // takes standard output as it comes, if set
}

// Exit is how a [Process] ended.
type Exit struct {
	Code   int
	Stdout []byte
	Stderr []byte
}
