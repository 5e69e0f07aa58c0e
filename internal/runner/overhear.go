package runner

import (
	"io"
	"os"
	"strings"

	"fixloop/internal/base/clip"
)

// Overhear returns a session that passes the command's output on, and hands each line to hear, without
// its colours. The two streams keep their order wherever they lead to the same place.
// The session's Finish hands on the last line and then calls finish.
func Overhear(launch Launch, hear func(line string), finish func(Ending)) Session {
	const longestLine = 1 << 20
	each := func(line []byte) { hear(clip.Colour(strings.TrimSuffix(string(line), "\r"))) }
	out, errOut := clip.NewLines(longestLine, each), clip.NewLines(longestLine, each)
	session := Session{
		Stdout: io.MultiWriter(out, launch.Stdout),
		Stderr: io.MultiWriter(errOut, launch.Stderr),
		Finish: func(ending Ending) {
			out.Flush()
			errOut.Flush()
			finish(ending)
		},
	}
	if launch.Stdout == launch.Stderr {
		session.Stderr = session.Stdout
	}
	return session
}

// Fresh returns a function that reads a file of results, if that has been written since this call.
func Fresh(path string) func() ([]byte, bool) {
	before, absent := os.Stat(path)
	return func() ([]byte, bool) {
		after, err := os.Stat(path)
		if err != nil || absent == nil && after.ModTime().Equal(before.ModTime()) {
			return nil, false
		}
		content, err := os.ReadFile(path)
		return content, err == nil
	}
}
