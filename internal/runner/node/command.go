package node

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/runner"
)

// launchers are the programs that start a package's command, each with its flags that take a value.
var launchers = map[string][]string{
	"npx":  {"-p", "--package", "-w", "--workspace", "--prefix"},
	"npm":  {"--package", "-w", "--workspace", "--prefix", "-C"},
	"pnpm": {"-C", "--dir", "-F", "--filter"},
	"pnpx": {"--package"},
	"yarn": {"--cwd"},
	"c8":   coverageFlags,
	"nyc":  coverageFlags,
}

// envLoaders are the programs that load env files and then run the command after "--".
var envLoaders = []string{"dotenv", "dotenvx", "env-cmd"}

// inlineVariable matches the value of such a flag as dotenv's -v. It may be a secret, which no rerun must spell out.
var inlineVariable = lazy.Compile(`^(?:-[\w-]+=)?\w+=`)

func isEnvLoader(word string) bool { return slices.Contains(envLoaders, runner.Program(word)) }

var coverageFlags = strings.Fields("-r --reporter -x --exclude -n --include --lines --branches --functions --statements")

// nodeValued lists the flags of node that take a value.
var nodeValued = []string{
	"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "-e", "--eval", "-p", "--print",
	"--env-file", "--env-file-if-exists", "--disable-warning", "--unhandled-rejections", "--watch-path", "--title", "--input-type",
	"--test-name-pattern", "--test-skip-pattern", "--test-reporter", "--test-reporter-destination", "--test-concurrency",
	"--test-timeout", "--test-shard", "--test-isolation", "--experimental-test-isolation", "--test-global-setup",
	"--test-coverage-include", "--test-coverage-exclude", "--test-coverage-lines", "--test-coverage-branches",
	"--test-coverage-functions", "--experimental-default-type", "--experimental-config-file", "--run", "--tsconfig",
}

// parseCall recognises a command line that runs tests with one of the runners.
func parseCall(words []string, dir string) (call, bool) {
	for at := 0; at < len(words); {
		program := runner.Program(words[at])
		if t, found := toolFor(words[at]); found {
			c := call{tool: t, launcher: slices.Clip(words[:at+1]), args: slices.Clip(words[at+1:]), dir: dir}.withDashesFirst()
			// A wrapper of Jest has other commands too.
			if t.runsTests(c.args) && (!slices.Contains(jestWrappers, program) || slices.Index(c.args, "test") == 0) {
				return c, true
			}
		}
		if end := slices.Index(words[at:], "--"); end > 0 && isEnvLoader(program) {
			if slices.ContainsFunc(words[at:at+end], inlineVariable().MatchString) {
				break
			}
			at += end + 1
			continue
		}
		valued, launches := launchers[program]
		if program == "node" || program == "tsx" {
			valued = nodeValued
			launches = true
		}
		if !launches {
			break
		}
		first := at + 1
		at = afterFlags(words, first, valued)
		if at < len(words) && program == "yarn" && words[at] == "node" {
			continue
		}
		switch {
		case at < len(words) && slices.Contains([]string{"exec", "x", "dlx"}, words[at]):
			at = afterFlags(words, at+1, valued)
		case program == "npm":
			return call{}, false
		}
		if isManager(program) && moves(words[first:min(at, len(words))]) {
			break
		}
	}
	return call{}, false
}

func isManager(program string) bool {
	return slices.Contains([]string{"npm", "npx", "pnpm", "pnpx", "yarn"}, program)
}

// moves reports whether a package manager's flags make it work in other folders.
func moves(flags []string) bool {
	moving := strings.Fields("-w --workspace -ws --workspaces --prefix -C --dir -F --filter -r --recursive --cwd")
	return runner.ParseArgs(flags, nil).Has(moving...)
}

// withDashesFirst puts the "--" of "npm exec jest -- flags" before the program, so that more flags can follow.
func (c call) withDashesFirst() call {
	if runner.Program(c.launcher[0]) == "npm" && !slices.Contains(c.launcher, "--") {
		c.launcher = slices.Insert(slices.Clone(c.launcher), len(c.launcher)-1, "--")
		if at := slices.Index(c.args, "--"); at >= 0 {
			c.args = slices.Delete(slices.Clone(c.args), at, at+1)
		}
	}
	return c
}

// afterFlags returns the index of the first operand at or after from.
func afterFlags(words []string, from int, valued []string) int {
	for from < len(words) && strings.HasPrefix(words[from], "-") {
		if slices.Contains(valued, words[from]) {
			from++
		}
		from++
	}
	return from
}

// toolFor recognises "jest", "jest@29", "node_modules/.bin/jest" and "node_modules/jest/bin/jest.js".
func toolFor(word string) (*tool, bool) {
	name, _, _ := strings.Cut(runner.Program(word), "@")
	// pnpm's wrappers go through .bin/.., and its packages lie in a node_modules of their own.
	parts := strings.Split(path.Clean(filepath.ToSlash(word)), "node_modules/")
	inPackage := parts[len(parts)-1]
	installed := len(parts) > 1
	for _, t := range tools() {
		// A package's other files, such as those of its workers, are no programs.
		stem := strings.TrimSuffix(name, path.Ext(name))
		isProgram := stem != name && (stem == "cli" || strings.HasPrefix(t.name, strings.TrimPrefix(stem, "_")))
		owns := func(pack string) bool { return isProgram && strings.HasPrefix(inPackage, pack+"/") }
		if slices.Contains(t.programs, name) || installed && (slices.ContainsFunc(t.packages, owns) || owns(t.name)) {
			return t, true
		}
	}
	return nil, false
}

// command puts the call together again, with other arguments.
func (c call) command(args []string) runner.Command {
	return runner.Command{Args: slices.Concat(c.launcher, args), Dir: c.dir, Env: c.env}
}

// parseCamelCase reads arguments as yargs and cac do: a flag has its camel-case
// name, and takes says whether the operand after it is its value.
func parseCamelCase(words []string, takes func(flag, operand string) bool) runner.Args {
	args := runner.ParseArgsWith(words, func(flag string, following []string) int {
		if leadingOperands(following) > 0 && takes(camelCase(flag), following[0]) {
			return 1
		}
		return 0
	})
	for i := range args {
		args[i].Flag = camelCase(args[i].Flag)
	}
	return args
}

// leadingOperands counts the words before the first flag.
func leadingOperands(words []string) int {
	if at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") && word != "-" }); at >= 0 {
		return at
	}
	return len(words)
}

// camelCase turns --test-name-pattern into --testNamePattern.
func camelCase(flag string) string {
	name, long := strings.CutPrefix(flag, "--")
	if !long {
		return flag
	}
	parts := strings.Split(name, "-")
	for i, part := range parts {
		if i > 0 && part != "" {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return "--" + strings.Join(parts, "")
}
