package process

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const batchInterval = 50 * time.Millisecond

// newPipe keeps clear of os.Pipe, since every write to that wakes Go's poller, even while nobody reads.
func newPipe() (outlet, *os.File, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return outlet{}, nil, os.NewSyscallError("pipe2", err)
	}
	return outlet{file: os.NewFile(uintptr(ends[0]), "|0")}, os.NewFile(uintptr(ends[1]), "|1"), nil
}

// batch lets output gather between reads. A runner prints a line for each test, and waking
// a reader costs both sides more than the line does. A pipe that cannot grow is read at once,
// because Node drops what a full pipe has not taken when it exits.
func (o *outlet) batch() {
	if _, err := unix.FcntlInt(o.file.Fd(), unix.F_SETPIPE_SZ, pipeCapacity); err == nil {
		o.rest = batchInterval
	}
}

func (o *outlet) readWithin(wait time.Duration, into []byte) (int, error) {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(o.file.Fd()), Events: unix.POLLIN}}, int(wait.Milliseconds()))
	switch {
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case ready == 0:
		return 0, os.ErrDeadlineExceeded
	}
	return o.file.Read(into)
}
