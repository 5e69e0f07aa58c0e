package environ

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Loader is a text that makes a runner load its probe when it is at the end of a variable.
type Loader struct {
	Variable, Text string
	// Separator goes between a value of the user's and the text.
	Separator string
	// IfEmpty, if set, is what a stand-in gives a variable that is set but empty.
	IfEmpty string
	// Needed says that the script gets past the stand-ins, so that the variable must not be withheld lightly.
	Needed bool
	// Default, if known, is the value that such a script gives the variable where it has none.
	Default string
	// Programs read the variable. In a script each has a stand-in, which adds the text where it is missing.
	Programs []string
}

// AddedTo returns the entry that gives an environment the text.
func (l Loader) AddedTo(environ []string) string {
	if value, _ := Lookup(environ, l.Variable); value != "" {
		return l.Variable + "=" + value + l.Separator + l.Text
	}
	return l.Variable + "=" + l.Text
}

// Wrapping is what fixloop has done to the environment of one command.
type Wrapping struct {
	// Folder holds the command's probes and stand-ins.
	Folder  string
	Loaders []Loader
	// Added holds the entries that fixloop added, and Undo the one that takes back each.
	Added, Undo []string
}

// NewWrapping compares a command's environment with the one that it has without fixloop.
func NewWrapping(folder string, bare, wrapped []string, loaders []Loader) Wrapping {
	w := Wrapping{Folder: folder, Loaders: loaders, Added: Changes(bare, wrapped)}
	for _, variable := range w.Added {
		undo, _, _ := strings.Cut(variable, "=")
		if value, set := Lookup(bare, undo); set {
			undo += "=" + value
		}
		w.Undo = append(w.Undo, undo)
	}
	return w
}

// Unwrap takes fixloop's additions out of an environment that a script has changed further.
func (w Wrapping) Unwrap(environ []string) []string {
	var bare []string
	for _, variable := range Resolve(environ) {
		if i := slices.Index(w.Added, variable); i >= 0 {
			bare = append(bare, w.Undo[i])
		} else {
			bare = append(bare, w.withoutOurs(variable))
		}
	}
	return Resolve(bare)
}

func (w Wrapping) withoutOurs(variable string) string {
	name, value, _ := strings.Cut(variable, "=")
	if canonical(name) == "PATH" {
		folders := slices.DeleteFunc(filepath.SplitList(value), w.mentioned)
		return name + "=" + strings.Join(folders, string(os.PathListSeparator))
	}
	for _, loader := range w.Loaders {
		if name != loader.Variable {
			continue
		}
		if value == loader.Text {
			return name
		}
		value = strings.NewReplacer(loader.Separator+loader.Text, "", loader.Text, "").Replace(value)
	}
	if w.mentioned(value) {
		return name // a launcher has noted the path of a stand-in
	}
	return name + "=" + value
}

func (w Wrapping) mentioned(text string) bool {
	return strings.Contains(text, w.Folder+string(filepath.Separator))
}
