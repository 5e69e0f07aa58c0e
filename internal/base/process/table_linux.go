package process

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// processTable returns nil if no process is left in the session.
func processTable(session int) []kinship {
	// Most runs leave nothing behind, and asking costs far less than reading every process's file.
	if membersOf(session) == nil {
		return nil
	}
	var table []kinship
	for _, pid := range allProcesses() {
		if row := kinshipOf(pid); row.pid != 0 {
			table = append(table, row)
		}
	}
	return table
}

// allProcesses is sorted, which mostly puts a parent before its children.
func allProcesses() (pids []int) {
	folder, err := os.Open("/proc")
	if err != nil {
		return nil // then only the child's own group is ended
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

// kinshipOf is empty for a process that has ended.
func kinshipOf(pid int) kinship {
	stat := procFile(pid, "stat")
	// The name, in parentheses, may hold anything; the fields follow its last ")".
	fields := strings.SplitN(stat[strings.LastIndexByte(stat, ')')+1:], " ", 6)
	if len(fields) < 6 {
		return kinship{}
	}
	row := kinship{pid: pid}
	row.parent, _ = strconv.Atoi(fields[2])
	row.group, _ = strconv.Atoi(fields[3])
	row.session, _ = strconv.Atoi(fields[4])
	return row
}
