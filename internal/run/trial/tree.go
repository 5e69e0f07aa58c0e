package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
)

// These bound what is recorded of the files that no commit holds. The docs state them.
const (
	largestRecorded = 16 << 20
	mostRecorded    = 20_000
	recordBudget    = 256 << 20
)

// Tree is a project's own files at one time: a commit, and all that differed from it.
type Tree struct {
	// Top is the repository's top level, or the root of a project that is in none.
	Top    string
	Commit string
	// changes is by the slashed path from Top. A deleted file has the zero value.
	changes map[string]recorded
}

type recorded struct {
	Key  string      `json:"key,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
}

// TopOf returns the folder that a trial of the project at root copies, and whether that is a repository.
func TopOf(ctx context.Context, root string) (top string, isRepository bool) {
	top = project.Nearest(root, ".git")
	// A repository that tracks nothing of the project, such as one of a home folder, is not the project's.
	if top == "" || top != root && len(git.Tracked(ctx, root)) == 0 {
		return root, false
	}
	return top, true
}

// Record keeps the project at root as it is now. It changes nothing there.
func Record(ctx context.Context, root string) (Tree, error) {
	top, isRepository := TopOf(ctx, root)
	tree := Tree{Top: top, changes: map[string]recorded{}}
	tracked := map[string]bool{}
	var err error
	if isRepository {
		tree.Commit = git.CurrentHead(ctx, top).Commit
		tracked, err = git.Dirty(ctx, top)
	} else {
		var files []string
		files, err = project.Walk(ctx, top)
		for _, file := range files {
			tracked[file] = false
		}
	}
	if err != nil {
		return tree, err
	}
	folders := sync.OnceValue(func() map[string]bool { return foldersOf(git.Tracked(ctx, top)) })
	committed := func(folder string) bool { return isRepository && folders()[folder] }
	maps.DeleteFunc(tracked, func(name string, isTracked bool) bool {
		return !isTracked && !isAuthored(top, name, committed)
	})
	if len(tracked) > mostRecorded {
		return tree, fmt.Errorf("over %d files are in no commit", mostRecorded)
	}
	room := recordBudget
	for name := range tracked {
		file, err := read(filepath.Join(top, name), largestRecorded)
		switch {
		case errors.Is(err, errTooLarge) && tracked[name]:
			file = &File{Mode: fs.ModeDir}
		case errors.Is(err, errTooLarge), errors.Is(err, fs.ErrPermission):
			continue // it is data, which every variant shares
		case err != nil:
			return tree, err
		case file == nil || file.Mode.IsDir() && !project.Holds(filepath.Join(top, name), ".git"):
			tree.changes[name] = recorded{}
			continue
		case file.Mode.IsDir() && !tracked[name]:
			continue // another repository
		}
		if room -= len(file.Data); room < 0 {
			return tree, fmt.Errorf("over %d MB of files are in no commit", recordBudget>>20)
		}
		key, err := keep(file.Data)
		if err != nil {
			return tree, err
		}
		tree.changes[name] = recorded{key, file.Mode}
	}
	return tree, nil
}

// isAuthored tells the untracked files that belong to a change from those that a project has merely failed to ignore.
func isAuthored(top, name string, committed func(folder string) bool) bool {
	if base := path.Base(name); base == ".env" || base == ".env.local" || isOurs(filepath.Join(top, name)) {
		return false
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if isCache(filepath.Join(top, folder)) || project.Holds(filepath.Join(top, folder), "pyvenv.cfg") {
			return false
		}
		kind := project.Classify(path.Base(folder) + "/" + path.Base(name))
		if (kind == project.Dependency || kind == project.Generated || isBuildFolder(filepath.Join(top, folder))) && !committed(folder) {
			return false
		}
	}
	return true
}

// isBuildFolder knows those of CMake and Gradle, whose names alone do not tell.
func isBuildFolder(folder string) bool {
	return project.Holds(folder, "CMakeCache.txt") || filepath.Base(folder) == "build" &&
		(project.Holds(folder, "test-results") || project.Holds(filepath.Dir(folder), "build.gradle", "build.gradle.kts"))
}

func foldersOf(files map[string]bool) map[string]bool {
	folders := map[string]bool{}
	for name := range files {
		for name = path.Dir(name); !folders[name]; name = path.Dir(name) {
			folders[name] = true
		}
	}
	return folders
}

// ID names the tree for Load. Equal trees have the same.
func (t Tree) ID() (string, error) {
	if len(t.changes) == 0 {
		return t.Commit + "+", nil
	}
	list, _ := json.Marshal(t.changes) // strings and numbers always marshal
	key, err := keep(list)
	return t.Commit + "+" + key, err
}

// Load returns the tree with an ID, of the project at top.
func Load(top, id string) (Tree, error) {
	commit, key, _ := strings.Cut(id, "+")
	tree := Tree{Top: top, Commit: commit}
	if key == "" {
		return tree, nil
	}
	list, err := kept(key)
	if err != nil {
		return tree, err
	}
	return tree, json.Unmarshal(list, &tree.changes)
}

// CommitOf returns the commit under the tree with an ID.
func CommitOf(id string) string {
	commit, _, _ := strings.Cut(id, "+")
	return commit
}

// Since lists the files that may differ from a commit.
func (t Tree) Since(ctx context.Context, commit string) []string {
	between, _ := git.Between(ctx, t.Top, commit, t.Commit)
	return slices.AppendSeq(slices.Collect(maps.Keys(between)), maps.Keys(t.changes))
}

// At returns the tree of a commit of the same project.
func (t Tree) At(commit string) Tree { return Tree{Top: t.Top, Commit: commit} }

// Variants returns each of some trees of one project, as the paths in which any two of them differ.
// A submodule that differs is in each, as a folder.
func Variants(ctx context.Context, trees ...Tree) ([]Variant, error) {
	paths := map[string]bool{}
	submodules := map[string]bool{}
	for _, tree := range trees {
		between, err := git.Between(ctx, tree.Top, trees[0].Commit, tree.Commit)
		if err != nil {
			return nil, err
		}
		for name, isSubmodule := range between {
			paths[name] = true
			submodules[name] = submodules[name] || isSubmodule
		}
		for name, change := range tree.changes {
			for _, other := range trees {
				if same, found := other.changes[name]; !found || same != change {
					paths[name] = true
					submodules[name] = submodules[name] || change.Mode.IsDir()
				}
			}
		}
	}
	variants := make([]Variant, len(trees))
	for i, tree := range trees {
		if i > 0 && tree.Commit == trees[i-1].Commit && maps.Equal(tree.changes, trees[i-1].changes) {
			variants[i] = maps.Clone(variants[i-1])
			continue
		}
		var err error
		if variants[i], err = tree.files(ctx, paths); err != nil {
			return nil, err
		}
	}
	for name := range paths {
		differs := false
		for i, variant := range variants {
			if submodules[name] {
				variant[name] = &File{Data: fmt.Append(nil, i), Mode: fs.ModeDir}
			}
			differs = differs || !variant[name].Equal(variants[0][name])
		}
		for _, variant := range variants {
			if !differs {
				delete(variant, name)
			}
		}
	}
	return variants, nil
}

func (t Tree) files(ctx context.Context, paths map[string]bool) (Variant, error) {
	files := Variant{}
	committed := map[string]bool{}
	for name := range paths {
		files[name] = nil
		if change, changed := t.changes[name]; !changed {
			committed[name] = true
		} else if change.Key != "" {
			data, err := kept(change.Key)
			if err != nil {
				return nil, err
			}
			files[name] = &File{data, change.Mode}
		}
	}
	if t.Commit == "" || len(committed) == 0 {
		return files, nil
	}
	folder, err := os.MkdirTemp("", "fixloop-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if err := git.Export(ctx, t.Top, t.Commit, committed, folder); err != nil {
		return nil, err
	}
	for name := range committed {
		file, err := read(filepath.Join(folder, name), recordBudget)
		if err != nil {
			return nil, err
		} else if file != nil && !file.Mode.IsDir() {
			files[name] = file
		}
	}
	return files, nil
}
