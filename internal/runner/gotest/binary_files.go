package gotest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// The stand-in tells the script's fixloop when go test begins and ends, and waits until that has taken
// note, so that a new binary is followed before it can run. A message is a link, which appears whole.
const (
	mailbox      = "go-binaries"
	beginMessage = "begin"
	endMessage   = "end"
	// followsAny is a file beside the mailbox. Without it, only a build has anything to tell.
	followsAny  = mailbox + "-followed"
	noOutput    = "-"
	mailTick    = 10 * time.Millisecond
	longestWait = 10 * time.Second
)

// aroundTest suits runner.Runner's Around.
func aroundTest(command runner.Command, folder string) (after func()) {
	line, isTest := parseCommandLine(command.Args)
	output := noOutput
	if line.has("c", "o") {
		output = project.Abs(line.dir(command.Dir), line.value("o"))
	}
	if !isTest || output == noOutput && !project.Holds(folder, followsAny) || !tell(folder, beginMessage, noOutput) {
		return nil
	}
	return func() { tell(folder, endMessage, output) }
}

func tell(folder, message, output string) (heard bool) {
	link := filepath.Join(folder, mailbox, fmt.Sprint(message, os.Getpid()))
	if os.Symlink(output, link) != nil {
		return false
	}
	for began := time.Now(); time.Since(began) < longestWait; time.Sleep(time.Millisecond) {
		if _, err := os.Lstat(link); err != nil {
			return true
		}
	}
	return false
}

// binaryFiles follows the test binaries that a script builds or finds, and counts their starts.
type binaryFiles struct {
	folder   string
	starts   *process.Starts
	followed []fs.FileInfo
	counts   map[string]int
	// testing is the number of go test commands at work. What is started meanwhile is taken for theirs.
	testing int
	// usedByTests says that another runner's tests start one too, so that a count proves nothing.
	usedByTests bool
	// inRunner takes the programs of runners' processes. Closing it ends the following.
	inRunner chan fs.FileInfo
	done     chan struct{}
}

func followBinaries(launch runner.Launch) (*binaryFiles, error) {
	b := &binaryFiles{
		folder: filepath.Dir(launch.Scratch), counts: map[string]int{},
		inRunner: make(chan fs.FileInfo), done: make(chan struct{}),
	}
	if process.Watches {
		if err := os.Mkdir(filepath.Join(b.folder, mailbox), 0o700); err != nil {
			return nil, err
		}
		if launch.Script.Holds(namesBinary) {
			b.addExisting(launch)
		}
	}
	go b.serve()
	return b, nil
}

func (b *binaryFiles) addExisting(launch runner.Launch) {
	names, paths := map[string]bool{}, map[string]bool{}
	for _, word := range launch.Script.Find(pathWord) {
		names[filepath.Base(word[0])] = true
		paths[project.Abs(launch.Command.Dir, word[0])] = true
	}
	_ = filepath.WalkDir(launch.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == launch.Root:
		case entry.IsDir() && project.IsForeignFolder(entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(path, ".test"), names[entry.Name()]:
			paths[path] = true
		}
		return nil
	})
	for path := range paths {
		if linksTesting(path) {
			b.add(path)
		}
	}
}

// linksTesting looks in the table of functions, which stripping leaves.
func linksTesting(path string) bool {
	if _, isProgram := statProgram(path); !isProgram {
		return false
	}
	content, _ := os.ReadFile(path)
	return bytes.Contains(content, fmt.Appendf(nil, "\x00%s\x00", "testing.(*M).Run")) // whole, it would be found in fixloop
}

func statProgram(path string) (info fs.FileInfo, isProgram bool) {
	info, err := os.Stat(path)
	return info, err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func (b *binaryFiles) add(path string) {
	info, isProgram := statProgram(path)
	if !isProgram {
		return
	}
	if b.starts == nil {
		b.starts = process.NewStarts()
		_ = os.Mkdir(filepath.Join(b.folder, followsAny), 0o700)
	}
	b.starts.Add(path)
	b.followed = append(b.followed, info)
}

func (b *binaryFiles) serve() {
	defer close(b.done)
	for ticks := time.Tick(mailTick); ; {
		select {
		case <-ticks:
			b.readMail()
		case program, isOpen := <-b.inRunner:
			if !isOpen {
				return
			}
			isSame := func(info fs.FileInfo) bool {
				return os.SameFile(info, program) && info.ModTime().Equal(program.ModTime())
			}
			b.usedByTests = b.usedByTests || b.testing == 0 && slices.ContainsFunc(b.followed, isSame)
		}
	}
}

func (b *binaryFiles) readMail() {
	messages, _ := os.ReadDir(filepath.Join(b.folder, mailbox))
	for _, message := range messages {
		link := filepath.Join(b.folder, mailbox, message.Name())
		b.count()
		if strings.HasPrefix(message.Name(), beginMessage) {
			b.testing++
		} else {
			b.testing--
		}
		if output, _ := os.Readlink(link); output != noOutput {
			b.add(output)
			entries, _ := os.ReadDir(output) // -o may name a folder
			for _, entry := range entries {
				if strings.HasSuffix(entry.Name(), ".test") {
					b.add(filepath.Join(output, entry.Name()))
				}
			}
		}
		_ = os.Remove(link)
	}
}

func (b *binaryFiles) count() {
	if b.starts == nil {
		return
	}
	for _, file := range b.starts.Take() {
		if b.testing == 0 {
			b.counts[file]++
		}
	}
}

// seeInRunner is given a process of a runner or its tests.
func (b *binaryFiles) seeInRunner(pid int) {
	if program, err := os.Stat(fmt.Sprintf("/proc/%d/exe", pid)); err == nil {
		b.inRunner <- program
	}
}

// finish returns how many binaries were started more often than the script lists their tests.
// Each counts once, since its tests may start it again.
func (b *binaryFiles) finish(listings int) (started int) {
	close(b.inRunner)
	<-b.done
	if b.count(); b.starts != nil {
		b.starts.Close()
	}
	for _, count := range b.counts {
		if count > listings && !b.usedByTests {
			started++
		}
	}
	return started
}
