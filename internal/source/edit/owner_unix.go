//go:build unix

package edit

import (
	"os"
	"syscall"
)

// keepOwner stops root, as in a container, from taking over the user's file. Others may not give files away.
func keepOwner(file *os.File, of os.FileInfo) {
	if stat, ok := of.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
