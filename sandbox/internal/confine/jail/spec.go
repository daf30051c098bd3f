// Package jail runs one program under the operating system's confinement.
//
//	exit, err := jail.Run(ctx, &jail.Spec{Kind: jail.Landlock, Argv: argv, Read: folders}, turn, stdout, stderr)
//
// Run starts this same executable again as a supervisor, which the package's
// init takes over before main. The supervisor confines the program, and ends
// all its processes when it exits or when the pipe from Run closes. That pipe
// closes however the caller dies.
package jail

// Kind is a way to confine.
type Kind string

// The kinds.
const (
	Namespaces Kind = "namespaces"
	Landlock   Kind = "landlock"
	Seatbelt   Kind = "sandbox-exec"
)

// Spec is a program and all that it may touch. Every path is absolute and free of links.
type Spec struct {
	Kind Kind
	Argv []string
	Env  []string
	Dir  string
	Self bool // the program is this executable, whatever Argv[0] says

	Read  []Mount
	Write []Mount

	// For Namespaces only.
	Links       []Link
	Overlay     Overlay   // none if it has no layers
	Empty       [2]string // two empty folders to build on
	User, Group int       // the caller's, which a new user namespace doesn't show

	Loopback bool // for Seatbelt only: open all of loopback, since it can't tell whose a listener is

	MaxABI int // if not zero, use no Landlock feature that is newer, leaving it to the filter
}

// Mount is a file or folder that the program sees. Only Namespaces can show it at another path.
type Mount struct {
	From, At string
	System   bool // it holds no socket, so it needs no overlay to keep a command from dialling one
}

// Link is a symbolic link on the way to a Mount.
type Link struct{ Path, Target string }

// Overlay shows the Lower folders, the first on top, and takes writes in Upper.
type Overlay struct {
	Lower           []string
	Upper, Work, At string
}

// Exit is how a program ended.
type Exit struct {
	Code        int      // 128 + the signal, if one ended it
	NoHardLinks bool     // it is known to have made none
	Refused     []uint16 // loopback ports that it dialled, and had no listener on
}

// Stage tells what could not be done.
type Stage int

// The stages of a start.
const (
	Confining Stage = iota
	Overlaying
	Starting // the program itself is missing or can't be executed
)

// Error is why a program didn't start.
type Error struct {
	Stage   Stage
	Message string
}

func (e *Error) Error() string { return e.Message }
