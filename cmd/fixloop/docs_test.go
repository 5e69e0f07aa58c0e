package main

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/syntax"

	"fixloop/internal/casetest"
	"fixloop/internal/config"
	"fixloop/internal/report"
)

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	link   = regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`)
	flag   = regexp.MustCompile(`--[a-z][a-z-]+`)
)

func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	paths, _ := filepath.Glob("../../*.md")
	err := filepath.WalkDir("../../docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			paths = append(paths, path)
		}
		return err
	})
	for _, path := range paths {
		content, readErr := os.ReadFile(path)
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		texts[path] = string(content)
	}
	return texts
}

// fixloop runs the binary that TestMain has put on PATH.
func fixloop(dir string, args ...string) (string, error) {
	cmd := exec.Command("fixloop", args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestExamplesInTheDocs(t *testing.T) {
	t.Parallel()
	for path, text := range pages(t) {
		for _, target := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			linked := cmp.Or(target[1], filepath.Base(path))
			if content, err := os.ReadFile(filepath.Join(filepath.Dir(path), linked)); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if target[2] != "" && !hasSection(string(content), target[2]) {
				t.Errorf("%s: %s has no section %s", path, linked, target[2])
			}
		}
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			switch language, code := block[1], block[2]; {
			case language == "sh":
				checkCommands(t, path, code)
			case language == "toml":
				p := casetest.New(t, "-- fixloop.toml --\n"+code)
				if _, err := config.Load(p.Root); err != nil {
					t.Errorf("%s: %v", path, err)
				}
			case language == "json" && filepath.Base(path) == "report.md":
				var example report.Report
				decoder := json.NewDecoder(strings.NewReader(code))
				decoder.DisallowUnknownFields()
				if err := decoder.Decode(&example); err != nil {
					t.Errorf("%s: %v", path, err)
				}
				casetest.Validate(t, &example)
			}
		}
	}
}

func hasSection(page, anchor string) bool {
	plain := strings.NewReplacer("'", "", "`", "", ",", "", ".", "", " ", "-").Replace(strings.ToLower(page))
	return strings.Contains(plain, "#-"+anchor+"\n")
}

// checkCommands has fixloop parse each of its calls, which --help keeps from running.
func checkCommands(t *testing.T, path, code string) {
	script, err := syntax.NewParser().Parse(strings.NewReader(code), path)
	if err != nil {
		t.Error(err)
		return
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 1 && call.Args[0].Lit() == "fixloop" {
			var args []string
			for _, word := range call.Args[1:] {
				args = append(args, strings.Trim(code[word.Pos().Offset():word.End().Offset()], `'"`))
			}
			if dash := slices.Index(args, "--"); dash >= 0 {
				args = args[:dash]
			}
			if output, err := fixloop(t.TempDir(), append(args, "--help")...); err != nil {
				t.Errorf("%s: fixloop %s: %s", path, args, output)
			}
		}
		return true
	})
}

func TestEveryFlagIsDocumented(t *testing.T) {
	t.Parallel()
	var all strings.Builder
	for _, text := range pages(t) {
		all.WriteString(text)
	}
	documented := append(flag.FindAllString(all.String(), -1), "--help")
	for _, command := range []string{"test", "verify", "trace", "read", "show", "heal", "comprehend", "mcp", "init", "hook", "source list", "source replace"} {
		help, err := fixloop(t.TempDir(), append(strings.Fields(command), "--help")...)
		if err != nil {
			t.Fatal(help)
		}
		for _, name := range flag.FindAllString(help, -1) {
			if !slices.Contains(documented, name) {
				t.Errorf("no page mentions fixloop %s %s", command, name)
			}
		}
	}
}

// example runs a line of the manual in the project that its examples are about, and returns its stdout.
func example(t *testing.T, p *casetest.Project, line string) string {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = p.Root, append(os.Environ(), append(goVariables(t), "XDG_CACHE_HOME="+p.Root+"/.git/cache")...)
	var told strings.Builder
	cmd.Stderr = &told
	output, _ := cmd.Output()
	if status := cmd.ProcessState.ExitCode(); status != 0 && status != 1 {
		t.Errorf("%s: status %d\n%s%s", line, status, output, &told)
	}
	return string(output)
}

func exampleProject(t *testing.T, name string) *casetest.Project {
	casetest.Need(t, "git", "sh", "make", "perl")
	p := casetest.Unpack(t, "testdata/"+name+".txtar")
	example(t, p, "git init -qb main && git add -A && git commit -qm shop && git tag v1.4")
	return p
}

// A session is the first block of its page. In it, … stands for any lines.
func TestSessionsAreReal(t *testing.T) {
	t.Parallel()
	commit := regexp.MustCompile(`against \w+`)
	for name, page := range map[string]string{"readme": "README", "secrets": "docs/secrets", "source": "docs/source"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := exampleProject(t, name)
			session := fenced.FindStringSubmatch(pages(t)["../../"+page+".md"])[2]
			for _, step := range strings.Split("\n"+session, "\n$ ")[1:] {
				line, shown, _ := strings.Cut(step, "\n")
				want := commit.ReplaceAllString(regexp.QuoteMeta(strings.TrimSpace(shown)), commit.String())
				want = `(?s)^` + strings.ReplaceAll(want, "…", ".*") + `$`
				if got := example(t, p, line); !regexp.MustCompile(want).MatchString(strings.TrimSpace(got)) {
					t.Errorf("%s prints:\n%s", line, got)
				}
			}
		})
	}
}

// needsMore reports whether a line needs a service, an agent or another runner, and so is only parsed.
func needsMore(line string) bool {
	asksAgent := strings.Contains(line, "comprehend") && !strings.Contains(line, "--print-prompts")
	return asksAgent || strings.Contains(line, " gh ") || strings.Contains(line, " dotnet ")
}

// The pages that are left out need a browser or a runner other than Go's, or they install or measure fixloop.
func TestExamplesOnTheReadmesProjectRun(t *testing.T) {
	t.Parallel()
	// Pages share a project, and so its builds, unless they change it.
	for _, group := range []string{
		"commands report trace wrapping migrating comprehend agents", "loop", "verify",
		"ci runners/go runners/scripts runners/junit",
	} {
		t.Run(strings.Fields(group)[0], func(t *testing.T) {
			t.Parallel()
			p := exampleProject(t, "readme")
			prepare := "fixloop test --output unit.xml --output shard-1.json"
			if strings.HasPrefix(group, "ci") {
				more, _ := txtar.ParseFile("testdata/manual.txtar")
				for _, file := range more.Files {
					p.Write(file.Name, string(file.Data))
				}
				prepare = "sh prepare.sh"
			}
			id := regexp.MustCompile(`\[(\w+)\]`).FindStringSubmatch(example(t, p, prepare))[1]
			inThisProject := strings.NewReplacer("a41f9c", id, "Cart.total", "Total", "cart.py:23", "cart/cart.go:5")
			for page := range strings.FieldsSeq(group) {
				for _, block := range fenced.FindAllStringSubmatch(pages(t)["../../docs/"+page+".md"], -1) {
					for line := range strings.Lines(block[2]) {
						if block[1] == "sh" && !needsMore(line) {
							example(t, p, inThisProject.Replace(line))
						}
					}
				}
			}
		})
	}
}
