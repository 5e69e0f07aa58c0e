//go:build !linux

package process

import (
	"os"
	"time"
)

func newPipe() (outlet, *os.File, error) {
	readEnd, writeEnd, err := os.Pipe()
	return outlet{file: readEnd}, writeEnd, err
}

// batch does nothing, since only Linux can give a pipe the room for it.
func (*outlet) batch() {}

func (o *outlet) readWithin(wait time.Duration, into []byte) (int, error) {
	_ = o.file.SetReadDeadline(time.Now().Add(wait)) // Windows has none, but there no process can leave the tree
	return o.file.Read(into)
}
