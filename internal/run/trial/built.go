package trial

import (
	"context"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/envfile"
	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
)

// Built lists the ignored files that may have been built from some of the project's present files, and so
// may bring their code into a variant that has other code. It leaves out what was written since the tests
// were started, which their command makes itself. The variant must be set.
func (c *Copy) Built(ctx context.Context, sources []string, base string, started time.Time) (built []string) {
	if len(sources) == 0 {
		return nil
	}
	// A checkout gives files new times, so whatever is newer than the base may hold an edit too.
	edited := int64(math.MaxInt64)
	if made := git.Made(ctx, c.original, base); base != "" && !made.IsZero() {
		edited = made.Add(time.Second).UnixNano()
	}
	for _, name := range sources {
		if modified, exists := c.modified(name); exists {
			edited = min(edited, modified.UnixNano())
		}
	}
	listed := c.listed()
	for name, copied := range c.copied {
		isPackages := copied.Installed && !isGenerated(name) && !c.isOtherClassMap(name, sources)
		if isPackages || !mayHoldCode(name) || isListed(listed, name) {
			continue
		}
		modified, exists := c.modified(name)
		if !exists || modified.After(started) {
			continue
		}
		// An older build may hold an earlier edit.
		if len(listed) > 0 && modified.UnixNano() >= edited || isBuildOf(name, sources) {
			built = append(built, name)
		}
	}
	slices.Sort(built)
	return built
}

// isGenerated reports whether a tool has made a file among the installed packages, as Prisma does its client.
// No package has a hidden name, so what has one is made on the spot, unless it is the package manager's own.
func isGenerated(name string) bool {
	parts := strings.Split(name, "node_modules/")
	folder, _, _ := strings.Cut(parts[len(parts)-1], "/")
	isManagers := slices.Contains([]string{".bin", ".pnpm", ".store", ".deno", ".bun"}, folder)
	return len(parts) > 1 && strings.HasPrefix(folder, ".") && !isManagers
}

// isOtherClassMap reports whether a file is Composer's list of classes, and would be another for the variant.
func (c *Copy) isOtherClassMap(name string, sources []string) bool {
	if !strings.HasSuffix(name, "composer/autoload_static.php") {
		return false
	}
	classes := Present(c.original, name).Text()
	return slices.ContainsFunc(sources, func(source string) bool {
		folder, _, _ := strings.Cut(source, "/")
		hasCome := Present(c.copy, source) == nil && strings.Contains(classes, "/"+source+"'")
		hasGone := Present(c.original, source) == nil && strings.Contains(classes, "'/../..' . '/"+folder+"/")
		return path.Ext(source) == ".php" && (hasCome || hasGone)
	})
}

// mayHoldCode is false for hidden files, env files and a package's metadata.
func mayHoldCode(name string) bool {
	return !strings.HasPrefix(path.Base(name), ".") && !envfile.IsNamed(name) && !strings.Contains(name, ".egg-info/")
}

func (c *Copy) modified(name string) (_ time.Time, exists bool) {
	info, err := os.Lstat(filepath.Join(c.original, name))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

func listedIn(ctx context.Context, top string) map[string]bool {
	listed := map[string]bool{}
	for _, name := range git.Files(ctx, top) {
		listed[strings.TrimSuffix(name, "/")] = true
	}
	return listed
}

// isListed also finds the files of a submodule, which git lists as one entry.
func isListed(listed map[string]bool, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if listed[name] {
			return true
		}
	}
	return false
}

// isBuildOf reports whether a file lies in the build folder of a package that has one of the sources.
func isBuildOf(name string, sources []string) bool {
	parts := strings.SplitAfter(name, "/")
	for i, folder := range parts[:len(parts)-1] {
		if folder == "build/" || project.Classify(folder+"file") == project.Generated {
			owner := strings.Join(parts[:i], "")
			return slices.ContainsFunc(sources, func(source string) bool { return strings.HasPrefix(source, owner) })
		}
	}
	return false
}
