package trial

import (
	"io/fs"
	"syscall"
)

// changeTime is when a file was last touched in any way. No program can set it.
func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
