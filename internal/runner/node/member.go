package node

import (
	"fmt"
	"maps"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// narrowPipeline narrows a command that starts no runner itself, by going to the packages that hold the places.
func narrowPipeline(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
	held := placesByPackage(nearestManifest(command.Dir).dir, to.Places)
	var parts []runner.Command
	for _, dir := range slices.Sorted(maps.Keys(held)) {
		part, err := narrowPackage(command, dir, at, runner.Selection{Places: held[dir], Name: to.Name})
		if err != nil {
			return command, err
		}
		parts = append(parts, part)
	}
	switch len(parts) {
	case 0:
		return command, cannotNarrow(command)
	case 1:
		return parts[0], nil
	}
	text := "status=0; "
	for _, part := range parts {
		folder := shellWords(project.PathArg(command.Dir, part.Dir))
		text += fmt.Sprintf("(cd %s && %s) || status=1; ", folder, scripts{environ: at.Environ}.withReferences(part).Shell(""))
	}
	return runner.Command{Args: []string{"sh", "-c", text + "exit $status"}, Dir: command.Dir}, nil
}

// placesByPackage takes a folder of packages for each of them that has tests.
func placesByPackage(root string, places []runner.Place) map[string][]runner.Place {
	held := map[string][]runner.Place{}
	for _, place := range places {
		dir := packageOf(place.Path, root)
		var below []runner.Place
		if dir == root && isFolder(place.Path) {
			for member := range members(root) {
				if member.hasTestScript() && project.Within(place.Path, member.dir) {
					below = append(below, runner.Place{Path: member.dir})
				}
			}
		}
		for _, member := range below {
			held[member.Path] = []runner.Place{member}
		}
		if below == nil {
			held[dir] = append(held[dir], place)
		}
	}
	return held
}

// packageOf returns the nearest package or Nx project around a path. A package.json that only sets "type" makes none.
func packageOf(path, root string) string {
	for dir := range project.Upwards(path) {
		if m, _ := readManifest(dir); dir == root || m.Name != "" || m.Scripts != nil || project.Holds(dir, "project.json") {
			return dir
		}
	}
	return root
}

// narrowPackage takes the first of a package's commands that can run the selection.
func narrowPackage(pipeline runner.Command, dir string, at runner.Site, to runner.Selection) (runner.Command, error) {
	candidates := testScripts(pipeline, dir, at.Environ)
	// The pipeline's own package is known to be tested in another way, which may have set-up that a bare runner lacks.
	if dir != nearestManifest(pipeline.Dir).dir {
		for _, t := range likelyTools(dir, at.Root, to.Places) {
			candidates = append(candidates, t.commandIn(dir, at.Environ))
		}
	}
	for _, candidate := range candidates {
		steps := stepsOf(candidate, at.Environ)
		if slices.ContainsFunc(steps, func(s step) bool { return s.isRunner() && s.call.tool.owns(to.Places) == nil }) {
			return narrowSteps(candidate, steps, at, to)
		}
	}
	return pipeline, cannotNarrow(pipeline)
}

// testScripts returns the scripts of a package that the pipeline names as its tasks, and then the usual ones.
func testScripts(pipeline runner.Command, dir string, environ []string) (commands []runner.Command) {
	var names []string
	for _, s := range stepsOf(pipeline, environ) {
		if s.handsOn() {
			names = append(names, s.words()...)
		}
	}
	if dir != nearestManifest(pipeline.Dir).dir {
		names = append(names, "test", "test:unit")
	}
	m, _ := readManifest(dir)
	for _, name := range names {
		if m.script(name) != "" {
			commands = append(commands, runner.Command{Args: []string{Manager(dir), "run", name}, Dir: dir})
		}
	}
	return commands
}

// likelyTools orders the runners by the evidence that they run a package's files.
func likelyTools(dir, root string, places []runner.Place) (likely []*tool) {
	own, _ := readManifest(dir)
	workspace, _ := readManifest(root)
	imported := runnerOf(readSource(places[0].Path))
	for _, shows := range []func(t *tool) bool{
		func(t *tool) bool { return t.configuredBy(own) },
		func(t *tool) bool { return t.usedBy(own) },
		func(t *tool) bool { return t.name == imported },
		func(t *tool) bool { return t.usedBy(workspace) && len(configsIn(dir, t.sharedConfigs)) > 0 },
		func(t *tool) bool { return t.usedBy(workspace) },
		func(t *tool) bool { return t.name == "nodetest" && importsNodeTest(dir) },
	} {
		likely = append(likely, slices.DeleteFunc(tools(), func(t *tool) bool { return !shows(t) })...)
	}
	return likely
}
