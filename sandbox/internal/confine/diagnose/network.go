package diagnose

import (
	"fmt"
	"os"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

var (
	refusal     = lazy.Regexp(`(?i)connection ?refused|ECONNREFUSED|(failed to|could ?n.t|can.?not|can't|unable to) connect|ConnectException`)
	socketCall  = lazy.Regexp(`(?i)\b(bind|listen|connect|dial|socket)`)
	unreachable = lazy.Regexp(`(?i)network is unreachable|ENETUNREACH|failure in name resolution|could ?n.t resolve host|EAI_AGAIN|` +
		`UnknownHostException|dial tcp: lookup|disabled by GOPROXY=off|--offline was specified|you're using offline mode|nodename nor servname`)
)

const startItself = "have the check start a server of its own, or leave out the tests that need this one"

func usersListener(f *Failure, line string) *Cause {
	if !refusal().MatchString(line) {
		return nil
	}
	return f.refusedListener()
}

// refusedListener tells the user's server from one that the command's own tests failed to start.
func (f *Failure) refusedListener() *Cause {
	if len(f.Refused) == 0 {
		return nil
	}
	listening := listeningPorts()
	for _, port := range f.Refused {
		if listening[fmt.Sprintf("%04X", port)] {
			return found(fmt.Sprintf("port %d belongs to another program on this machine, which commands can't reach", port), startItself)
		}
	}
	return nil
}

// listeningPorts reads the kernel's list, so that no server is disturbed. The ports are in hexadecimal.
func listeningPorts() map[string]bool {
	const listen = "0A"
	ports := map[string]bool{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table)
		for line := range strings.Lines(string(data)) {
			if fields := strings.Fields(line); len(fields) > 3 && fields[3] == listen {
				_, port, _ := strings.Cut(fields[1], ":")
				ports[port] = true
			}
		}
	}
	return ports
}

func closedLoopback(f *Failure, line string) *Cause {
	if !f.LoopbackClosed || !denied().MatchString(line) || !socketCall().MatchString(line) {
		return nil
	}
	return found("commands can't open or dial a local port on this system",
		"set commands.loopback: true in "+f.Config+", which also lets them reach your other local programs")
}

func noNetwork(_ *Failure, line string) *Cause {
	if !unreachable().MatchString(line) {
		return nil
	}
	return found("commands have no network", "fetch the dependencies before the run, and leave out the tests that go online")
}
