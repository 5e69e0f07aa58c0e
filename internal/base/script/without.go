package script

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Without returns the script less its files of the given names.
func (s Script) Without(names ...string) Script {
	s.files = maps.Clone(s.files)
	maps.DeleteFunc(s.files, func(path, _ string) bool { return slices.Contains(names, filepath.Base(path)) })
	s.text = s.command + "\n" + strings.Join(slices.Sorted(maps.Values(s.files)), "\n")
	return s
}
