package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

func processTable() []kinship {
	entries, _ := os.ReadDir("/proc") // without /proc, only the child's own group is ended
	var table []kinship
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The name, in parentheses, may hold anything; the fields follow its last ")".
		fields := stat[bytes.LastIndexByte(stat, ')')+1:]
		row, state := kinship{pid: pid}, ""
		if _, err := fmt.Sscan(string(fields), &state, &row.parent, &row.group, &row.session); err == nil {
			table = append(table, row)
		}
	}
	return table
}
