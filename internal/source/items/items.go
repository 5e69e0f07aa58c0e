// Package items is what `fixloop source` does: it lists, reads and edits the items of a project's
// files, and never leaves its root. The command line and the MCP server both call it.
package items

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/source"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/outline"
)

// Project is a folder of code. Both paths are absolute and free of links.
type Project struct {
	// Root is the folder that results name files from, and that nothing outside is touched of.
	Root string
	// Workdir is the folder that requests name files from.
	Workdir string
}

// Target names an item.
type Target struct {
	// Place is FILE, FILE:LINE or FILE:LINE:COLUMN.
	Place string
	Name  string
	Kind  string
}

// Excerpt is an item and its code.
type Excerpt struct {
	File string `json:"file"`
	// Hash is the whole file's. An edit takes it, to be sure that it changes what was read.
	Hash string `json:"hash"`
	outline.Item
	Code string `json:"code"`
}

// Heading says what the item is, and where.
func (e Excerpt) Heading() string {
	return fmt.Sprintf("%s at %s:%d-%d, hash %s", e.Kind, e.File, e.Line, e.EndLine, e.Hash)
}

// Read returns the item that a target names.
func (p Project) Read(target Target) (Excerpt, error) {
	o, query, err := p.open(target)
	if err != nil {
		return Excerpt{}, err
	}
	item, err := o.Select(query)
	if err != nil {
		return Excerpt{}, err
	}
	return Excerpt{File: o.File.Path, Hash: edit.Hash(o.File.Text), Item: *item, Code: o.Code(item)}, nil
}

func (p Project) open(target Target) (*outline.Outline, outline.Query, error) {
	query := outline.Query{Kind: source.Kind(target.Kind), Name: target.Name}
	if err := checkKind(target.Kind); target.Kind != "" && err != nil {
		return nil, query, err
	}
	path := target.Place
	for range 2 {
		colon := strings.LastIndexByte(path, ':')
		number, err := strconv.Atoi(path[colon+1:])
		if colon < 0 || err != nil || number < 1 || project.Holds(p.Workdir, path) {
			break
		}
		path = path[:colon]
		query.Column = query.Line // the number read before was then the column
		query.Line = number
	}
	path, text, err := edit.Read(p.Root, project.Abs(p.Workdir, path))
	if err != nil {
		return nil, query, err
	}
	o, err := parse(path, text)
	return o, query, err
}

func parse(path string, text []byte) (*outline.Outline, error) {
	file, err := source.Parse(path, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return outline.Of(file), nil
}

// KindNames lists the kinds that a request may name.
func KindNames() []string {
	var names []string
	for _, kind := range outline.Kinds {
		names = append(names, string(kind))
	}
	return names
}

func checkKind(kind string) error {
	if !slices.Contains(KindNames(), kind) {
		return fmt.Errorf("unknown kind %q: use one of %s", kind, strings.Join(KindNames(), ", "))
	}
	return nil
}
