//go:build unix && !linux

package process

import (
	"fmt"
	"os/exec"
	"strings"
)

func processTable(int) []kinship {
	// Without ps, only the child's own group is ended.
	listing, _ := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=").Output()
	var table []kinship
	for line := range strings.Lines(string(listing)) {
		var row kinship
		if _, err := fmt.Sscan(line, &row.pid, &row.parent, &row.group); err == nil {
			table = append(table, row)
		}
	}
	return table
}
