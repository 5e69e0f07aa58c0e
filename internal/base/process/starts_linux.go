package process

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// Starts has the kernel count the starts of some programs, which may be too brief for Spec's Watch.
// Where fanotify is refused, as in most containers, inotify serves, which takes any reading for a start.
type Starts struct{ execs, reads int }

// NewStarts returns a Starts that counts nothing yet.
func NewStarts() *Starts {
	// What cannot be opened is -1, and every call on it fails.
	execs, _ := unix.FanotifyInit(unix.FAN_REPORT_FID|unix.FAN_NONBLOCK|unix.FAN_CLOEXEC, 0)
	reads, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &Starts{execs, reads}
}

// Add follows a file, also when it is moved or deleted.
func (s *Starts) Add(path string) {
	if unix.FanotifyMark(s.execs, unix.FAN_MARK_ADD, unix.FAN_OPEN_EXEC, unix.AT_FDCWD, path) != nil {
		// The kernel merges equal events in a row, so a close parts one use from the next.
		_, _ = unix.InotifyAddWatch(s.reads, path, unix.IN_ACCESS|unix.IN_CLOSE_NOWRITE)
	}
}

// Take returns a key of the file for each start since the last call.
func (s *Starts) Take() (files []string) {
	for queue := drain(s.execs); len(queue) > 0; {
		size := binary.NativeEndian.Uint32(queue)
		files = append(files, string(queue[unix.FAN_EVENT_METADATA_LEN:size]))
		queue = queue[size:]
	}
	for queue := drain(s.reads); len(queue) > 0; {
		if binary.NativeEndian.Uint32(queue[4:])&unix.IN_ACCESS != 0 {
			files = append(files, string(queue[:4]))
		}
		queue = queue[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(queue[12:]):]
	}
	return files
}

// Close ends the counting.
func (s *Starts) Close() {
	_ = unix.Close(s.execs)
	_ = unix.Close(s.reads)
}

func drain(queue int) (events []byte) {
	for part := make([]byte, 4096); ; {
		n, _ := unix.Read(queue, part)
		if n <= 0 {
			return events
		}
		events = append(events, part[:n]...)
	}
}
