package junit

import (
	"os"
	"os/user"
	"path/filepath"

	"github.com/gofrs/flock"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// Gradle takes init scripts from its arguments, its installation and its user's home: no variable or property
// names one. A run that has to use that home holds a lock beside its file, which a killed run loses.

var homeScript = lazy.Compile(`^fixloop-\d+\.gradle$`)

// initFolder asks the system for the user's home, as Java does.
func initFolder(launch runner.Launch) string {
	home := launch.Scratch
	if named := process.Getenv(launch.Environ, "GRADLE_USER_HOME"); named != "" {
		home = project.Abs(launch.Command.Dir, named)
	} else if account, err := user.Current(); err == nil {
		home = filepath.Join(account.HomeDir, ".gradle")
	}
	return filepath.Join(home, "init.d")
}

func lockOf(script string) *flock.Flock { return flock.New(script + ".lock") }

// addHomeScript does what it can. Where the home cannot be written, the build shows as unrecorded.
func addHomeScript(launch runner.Launch) (remove func()) {
	folder := initFolder(launch)
	var made []string
	for _, dir := range []string{folder, filepath.Dir(folder)} {
		if _, err := os.Lstat(dir); os.IsNotExist(err) {
			made = append(made, dir)
		}
	}
	_ = os.MkdirAll(folder, 0o755)
	script := filepath.Join(folder, filepath.Base(filepath.Dir(launch.Scratch))+".gradle")
	lock := lockOf(script)
	_, _ = lock.TryLock()
	content, _ := initScripts.ReadFile("home.init.gradle")
	_ = os.WriteFile(script, content, 0o644)
	return func() {
		removeHomeScript(script, lock)
		for _, dir := range made {
			_ = os.Remove(dir) // only if it is empty
		}
	}
}

func removeHomeScript(script string, lock *flock.Flock) {
	_ = os.Remove(script)
	_ = lock.Unlock()
	_ = os.Remove(lock.Path())
}

// removeLeftovers removes the files of runs that were killed.
func removeLeftovers(launch runner.Launch) {
	folder := initFolder(launch)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !homeScript().MatchString(entry.Name()) {
			continue
		}
		script := filepath.Join(folder, entry.Name())
		lock := lockOf(script)
		if isFree, _ := lock.TryLock(); isFree {
			removeHomeScript(script, lock)
		}
	}
}
