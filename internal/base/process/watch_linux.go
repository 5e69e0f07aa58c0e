package process

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Watches says that Spec's Watch works on this system.
const Watches = true

// watchInterval is well under the time that any runner takes to start.
const watchInterval = 10 * time.Millisecond

// watch shows each program that runs in a session, until ctx ends.
func watch(ctx context.Context, session int, see func(Program)) {
	members := map[int]string{} // the last command line of each
	var order []int
	newest := ""
	for ticks := time.Tick(watchInterval); ; {
		// Listing all processes costs far more than asking whether there is a new one.
		if pid := newestProcess(); pid != newest || pid == "" {
			newest = pid
			order = membersOf(session)
		}
		for _, pid := range order {
			line := procFile(pid, "cmdline")
			if line == "" || line == members[pid] {
				continue
			}
			// An exec between the two reads would pair one program's arguments with another's variables.
			if variables := procFile(pid, "environ"); procFile(pid, "cmdline") == line {
				members[pid] = line
				see(Program{PID: pid, Parent: kinshipOf(pid).parent, Args: fields(line), Environ: fields(variables)})
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func newestProcess() string {
	load, _ := os.ReadFile("/proc/loadavg")
	return string(load[bytes.LastIndexByte(load, ' ')+1:])
}

func membersOf(session int) (members []int) {
	for _, pid := range allProcesses() {
		if its, _ := unix.Getsid(pid); its == session {
			members = append(members, pid)
		}
	}
	return members
}

// procFile is empty for a process that has ended.
func procFile(pid int, name string) string {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return string(content)
}

func fields(text string) []string { return strings.Split(strings.TrimSuffix(text, "\x00"), "\x00") }
