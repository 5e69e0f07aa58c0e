package project

import (
	"path"
	"slices"
	"strings"
)

// Kind says what a file is to the project.
type Kind int

// Where several kinds fit a file, the last of them counts. All but Dependency belong to the project.
const (
	// Own is every file of no other kind, such as the code under test.
	Own Kind = iota
	// Generated is the output of a build or a generator.
	Generated
	// Test is a test, its helpers and data, or the configuration of its runner.
	Test
	// Dependency is other people's code, installed or vendored below the root.
	Dependency
)

var (
	dependencyFolders = strings.Fields(`node_modules bower_components jspm_packages .yarn vendor
		site-packages dist-packages __pypackages__ .eggs`)
	testFolders      = strings.Fields(`test tests spec e2e cypress benches __tests__ __mocks__ __fixtures__ __snapshots__ __image_snapshots__`)
	dataFolders      = strings.Fields(`fixtures snapshots golden goldens cassettes`)
	codeExtensions   = strings.Fields(`.go .py .js .ts .jsx .tsx .rs .rb .php .java .kt .ex .c .cc .cpp .h`)
	generatedFolders = strings.Fields(`dist _build target venv __generated__ __pycache__`)

	// These are endings of a name without its extension.
	testEndings      = strings.Fields(`.test _test .spec _spec .e2e-spec .cy`)
	testClassEndings = strings.Fields(`Test Tests Cest Cept`)

	classExtensions = strings.Fields(`.php .java .kt .scala .cs .swift`)
	testExtensions  = strings.Fields(`.feature .snap .ambr .golden`)
	configuredTools = strings.Fields(`jest vitest vite playwright codecept`)
	testNames       = strings.Fields(`conftest.py tests.py tests.rs fixloop.toml pytest.ini .pytest.ini pytest.toml tox.ini tox.toml
		.coveragerc .rspec nextest.toml mocha.opts junit-platform.properties`)
	testNameStarts = strings.Fields(`.mocharc. .nycrc .c8rc phpunit.xml phpunit.dist. codeception. vitest.workspace.`)
	// These follow "test" in the name of a file or folder of helpers.
	supportWords     = strings.Fields(`util utils helper helpers support setup fixtures data`)
	generatedEndings = strings.Fields(`.min.js .d.ts .d.cts .d.mts _pb2.py _pb2_grpc.py`)
)

// Classify tells a file's kind by its slashed path from the root. It reads nothing.
func Classify(file string) Kind {
	folders, name := path.Split(file)
	extension := path.Ext(name)
	if strings.HasPrefix(folders, "deps/") && (extension == ".ex" || extension == ".erl") {
		return Dependency
	}
	kind := kindOfName(name)
	if strings.HasPrefix(name, "test.") && (strings.HasSuffix(folders, "config/") || strings.HasSuffix(folders, "environments/")) {
		kind = Test
	}
	for folder := range strings.SplitSeq(folders, "/") {
		kind = max(kind, kindOfFolder(folder, extension))
	}
	return kind
}

func kindOfFolder(folder, extension string) Kind {
	switch {
	case IsDependencyFolder(folder):
		return Dependency
	case folder == "testdata", isSupportName(folder):
		return Test
	case slices.Contains(dataFolders, folder) && !slices.Contains(codeExtensions, extension):
		return Test
	case extension == ".go":
		return Own // Go has real packages named test or target
	case folder == "spec" && extension == ".py":
		return Own // and Python ones named spec
	case slices.Contains(testFolders, strings.ToLower(folder)):
		return Test
	case slices.Contains(generatedFolders, strings.ToLower(folder)):
		return Generated
	}
	return Own
}

func kindOfName(name string) Kind {
	switch {
	case isTestName(name):
		return Test
	case endsWithAny(name, generatedEndings):
		return Generated
	}
	return Own
}

func isTestName(name string) bool {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	tool, rest, _ := strings.Cut(name, ".")
	switch {
	case extension == ".go":
		return strings.HasSuffix(stem, "_test") || isSupportName(stem)
	case slices.Contains(testExtensions, extension), extension == ".py" && strings.HasPrefix(name, "test_"):
		return true
	case isSupportName(stem), stem == "setupTests":
		return true
	case slices.ContainsFunc(testNameStarts, func(start string) bool { return strings.HasPrefix(name, start) }):
		return true
	case slices.Contains(classExtensions, extension) && endsWithAny(stem, testClassEndings):
		return true
	case slices.Contains(configuredTools, tool) && (strings.HasPrefix(rest, "conf") || strings.HasPrefix(rest, "setup")):
		return true
	}
	return slices.Contains(testNames, name) || endsWithAny(stem, testEndings)
}

func isSupportName(name string) bool {
	rest, found := strings.CutPrefix(name, "test")
	return found && slices.Contains(supportWords, strings.ToLower(strings.TrimLeft(rest, "-_")))
}

func endsWithAny(text string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}

// IsDependencyFolder reports whether a folder of this name holds other people's code.
func IsDependencyFolder(name string) bool { return slices.Contains(dependencyFolders, name) }

// IsForeignFolder reports whether a search of the project leaves out a folder of this name:
// it is hidden, or holds dependencies.
func IsForeignFolder(name string) bool {
	isHidden := strings.HasPrefix(name, ".") && name != "." && name != ".."
	return isHidden || IsDependencyFolder(name)
}
