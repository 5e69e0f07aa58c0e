//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// keeperName is the argv[0] under which this program acts as a keeper: a process
// that kills a tree when its pipe from us closes. Nothing inside us can do that
// after a SIGKILL.
const keeperName = "fixloop-keeper"

// The check is in init so that every binary that can start a keeper, test
// binaries included, can also be one.
func init() {
	if os.Args[0] != keeperName {
		return
	}
	var leader int
	if _, err := fmt.Fscanln(os.Stdin, &leader); err == nil && leader > 1 {
		_, _ = io.Copy(io.Discard, os.Stdin)
		signalGroups(groupsUnder(leader), syscall.SIGKILL)
	}
	os.Exit(0)
}

// tree is a child, in a session of its own, and its descendants.
type tree struct {
	leader   int
	keeper   *exec.Cmd
	lifeline io.Closer
	// groups remembers descendants that a dying parent would put out of reach.
	groups []int
	killed sync.Once
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A new session has no terminal, so a prompt on /dev/tty fails and cannot hang.
	detached := &syscall.SysProcAttr{Setsid: true}
	keeper := &exec.Cmd{Path: self, Args: []string{keeperName}, SysProcAttr: detached}
	lifeline, err := keeper.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := keeper.Start(); err != nil {
		return nil, err
	}
	t := &tree{keeper: keeper, lifeline: lifeline}
	cmd.SysProcAttr = detached
	if err := cmd.Start(); err != nil {
		t.dismissKeeper()
		return nil, err
	}
	t.leader = cmd.Process.Pid
	_, _ = fmt.Fprintln(lifeline, t.leader) // a keeper that is gone must not stop the run
	return t, nil
}

func (t *tree) interrupt() {
	t.groups = groupsUnder(t.leader)
	signalGroups([]int{t.leader}, syscall.SIGINT)
}

func (t *tree) kill() {
	t.killed.Do(func() {
		signalGroups(append(groupsUnder(t.leader), t.groups...), syscall.SIGKILL)
		t.dismissKeeper()
	})
}

func (t *tree) dismissKeeper() {
	_ = t.keeper.Process.Kill()
	_ = t.keeper.Wait()
	_ = t.lifeline.Close()
}

func signalGroups(groups []int, signal syscall.Signal) {
	for _, group := range groups {
		_ = syscall.Kill(-group, signal) // most have ended already
	}
}

// kinship is one row of the process table.
type kinship struct{ pid, parent, group, session int }

// groupsUnder returns the process groups in the leader's session and those of
// their descendants. Browsers, for one, are started in groups of their own.
func groupsUnder(leader int) []int {
	children := map[int][]kinship{}
	var found []kinship
	for _, row := range processTable(leader) {
		if row.session == leader || row.group == leader {
			found = append(found, row)
		} else {
			children[row.parent] = append(children[row.parent], row)
		}
	}
	groups := []int{leader}
	for i := 0; i < len(found); i++ {
		if found[i].group > 1 {
			groups = append(groups, found[i].group)
		}
		found = append(found, children[found[i].pid]...)
		delete(children, found[i].pid)
	}
	return groups
}
