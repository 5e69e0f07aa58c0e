package edit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/source/syntax"
)

// ErrForeign is the error for a file that is not the project's own.
var ErrForeign = errors.New("not the project's own code")

// foreignFolder returns the first folder on a slashed path that holds dependencies or a tool's own files.
func foreignFolder(path string) string {
	for folder := range strings.SplitSeq(path, "/") {
		name := strings.ToLower(folder) // a file system may ignore case
		if project.IsDependencyFolder(name) || name == ".git" || name == ".fixloop" {
			return folder
		}
	}
	return ""
}

// Resolve follows the links in a path, which is absolute or starts at the root, and returns the real
// one from the root, with forward slashes. The root must be free of links.
func Resolve(root, path string) (string, error) {
	target, err := filepath.EvalSymlinks(project.Abs(root, path))
	shown := project.PathArg(root, project.Abs(root, path))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w", shown, fs.ErrNotExist)
	} else if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(root, target)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is %w: it lies outside the root", shown, ErrForeign)
	}
	relative = filepath.ToSlash(relative)
	if folder := foreignFolder(relative); folder != "" {
		return "", fmt.Errorf("%s is %w: it lies in %s", shown, ErrForeign, folder)
	}
	return relative, nil
}

// Read returns the path that Resolve gives, and the file's text.
func Read(root, path string) (string, []byte, error) {
	path, err := Resolve(root, path)
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(project.Abs(root, path))
	switch {
	case err != nil:
		return "", nil, err
	case !info.Mode().IsRegular():
		return "", nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > syntax.MaxBytes:
		return "", nil, fmt.Errorf("%s is %w", path, syntax.ErrTooLarge)
	}
	text, err := os.ReadFile(project.Abs(root, path))
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return "", nil, fmt.Errorf("%s is saved as UTF-16: save it as UTF-8", path)
	}
	return path, text, err
}

// Hash identifies a file's text: the first 16 digits of its SHA-256.
func Hash(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
