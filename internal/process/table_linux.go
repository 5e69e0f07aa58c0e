package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"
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
