package process

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// processTable returns nil if no process is left in the session.
func processTable(session int) []kinship {
	entries, _ := os.ReadDir("/proc") // without /proc, only the child's own group is ended
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	// Most runs leave nothing behind, and asking costs far less than reading every process's file.
	if !slices.ContainsFunc(pids, func(pid int) bool { its, _ := unix.Getsid(pid); return its == session }) {
		return nil
	}
	var table []kinship
	for _, pid := range pids {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		// The name, in parentheses, may hold anything; the fields follow its last ")".
		fields := strings.SplitN(string(stat[bytes.LastIndexByte(stat, ')')+1:]), " ", 6)
		if len(fields) == 6 {
			row := kinship{pid: pid}
			row.parent, _ = strconv.Atoi(fields[2])
			row.group, _ = strconv.Atoi(fields[3])
			row.session, _ = strconv.Atoi(fields[4])
			table = append(table, row)
		}
	}
	return table
}
