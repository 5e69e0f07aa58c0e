package items

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fixloop/internal/base/project"
	"fixloop/internal/source"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/outline"
	"fixloop/internal/source/syntax"
)

// Listing is the items of some files.
type Listing struct {
	Root  string `json:"root"`
	Files []File `json:"files"`
	// Notes name the files that may hold more than is listed.
	Notes []string `json:"notes,omitempty"`
}

// File is the part of a Listing for one file.
type File struct {
	File  string          `json:"file"`
	Hash  string          `json:"hash"`
	Items []*outline.Item `json:"items"`
}

// List returns the items of the given kinds in files and folders, without running anything. No path
// means the working directory, and no kind all but ordinary functions and classes.
func (p Project) List(ctx context.Context, paths, kinds []string) (Listing, error) {
	listing := Listing{Root: p.Root, Files: []File{}}
	for _, kind := range kinds {
		if err := checkKind(kind); err != nil {
			return listing, err
		}
	}
	files, named, err := p.expand(ctx, paths)
	if err != nil {
		return listing, err
	}
	var unavailable []error
	for _, path := range files {
		if ctx.Err() != nil {
			return listing, context.Cause(ctx)
		}
		switch err := listing.add(path, kinds); {
		case err == nil:
		case named[path]:
			return listing, err
		case errors.Is(err, syntax.ErrUnavailable):
			unavailable = append(unavailable, err)
		default:
			listing.Notes = append(listing.Notes, err.Error())
		}
	}
	if len(unavailable) > 0 {
		if len(listing.Files) == 0 {
			return listing, unavailable[0]
		}
		listing.Notes = append(listing.Notes, fmt.Sprintf("only Go is listed: %v", syntax.ErrUnavailable))
	}
	return listing, nil
}

// expand returns the files that paths stand for, and which of them were named themselves.
func (p Project) expand(ctx context.Context, paths []string) (files []string, named map[string]bool, err error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	named = map[string]bool{}
	for _, path := range paths {
		path, err = edit.Resolve(p.Root, project.Abs(p.Workdir, strings.TrimSuffix(path, "...")))
		if err != nil {
			return nil, nil, err
		}
		if info, err := os.Stat(project.Abs(p.Root, path)); err != nil || !info.IsDir() {
			files = append(files, path)
			named[path] = true
			continue
		}
		below, err := SourceFiles(ctx, p.Root, path)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, below...)
	}
	slices.Sort(files)
	return slices.Compact(files), named, nil
}

func (l *Listing) add(path string, kinds []string) error {
	path, text, err := edit.Read(l.Root, path)
	if err != nil {
		return err
	}
	wantsAll := slices.ContainsFunc(kinds, func(kind string) bool {
		return slices.Contains([]source.Kind{source.Function, source.Class, outline.Member}, source.Kind(kind))
	})
	if !wantsAll && syntax.LanguageOf(path) != "" && !mayHoldTests(path, text) {
		return nil
	}
	o, err := parse(path, text)
	if err != nil {
		return err
	}
	items := slices.DeleteFunc(o.Items, func(item *outline.Item) bool {
		return len(kinds) == 0 && !item.IsTestCode() || len(kinds) > 0 && !slices.Contains(kinds, string(item.Kind))
	})
	if len(items) > 0 {
		l.Files = append(l.Files, File{File: path, Hash: edit.Hash(text), Items: items})
	}
	if broken := o.File.Errors(); len(broken) > 0 {
		l.Notes = append(l.Notes, fmt.Sprintf("%s:%d does not parse, so items near it may be missing", path, broken[0].Line))
	}
	return nil
}

// mayHoldTests spares most of a project's files from being parsed.
func mayHoldTests(path string, text []byte) bool {
	if syntax.LanguageOf(path) == syntax.Go {
		return strings.HasSuffix(path, "_test.go")
	}
	holds := func(in []byte, words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return bytes.Contains(in, []byte(word)) })
	}
	return holds([]byte(strings.ToLower(path)), "test spec cest page fragment") ||
		holds(text, `describe Scenario test( it(' it(" Test inject() I. $I-> page. Locator fixture eforeEach fterEach`)
}

// Text writes the listing for people: each file, and below it a line for each item.
func (l Listing) Text() string {
	var text strings.Builder
	for _, file := range l.Files {
		fmt.Fprintf(&text, "%s  %s\n", file.File, file.Hash)
		for _, item := range file.Items {
			name := item.Name
			if strings.ContainsFunc(name, unicode.IsControl) {
				name = strconv.Quote(name)
			}
			fmt.Fprintf(&text, "%5d  %s%s %s", item.Line, strings.Repeat("  ", len(item.In)), item.Kind, name)
			if len(item.Marks) > 0 {
				fmt.Fprintf(&text, " [%s]", strings.Join(item.Marks, ", "))
			}
			text.WriteByte('\n')
		}
	}
	return text.String()
}
