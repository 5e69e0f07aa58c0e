package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/hook"
)

// onlyAdds reports whether after is before with one insertion.
func onlyAdds(before, after string) bool {
	same := 0
	for same < len(before) && before[same] == after[same] {
		same++
	}
	return strings.HasSuffix(after, before[same:])
}

func TestBlockIsAddedOnceAndAllElseKept(t *testing.T) {
	for _, before := range []string{"", "\uFEFF", "# Rules", "# Rules\r\n\r\nBe kind.\r\n", "caf\xe9\n",
		"From `" + blockStart + "`, never deploy, to `" + blockEnd + "`.\n", "```\n" + blockStart + "\nKept.\n" + blockEnd + "\n```\n",
		"Put code between ``` lines.\n", "\uFEFF```\r\nx\r\n```\r\n", "1. ```sh\n   x\n   ```\n",
	} {
		after, err := withBlock(before, "make `x`")
		if err != nil || !strings.HasPrefix(after, before) || !strings.Contains(after, "`` make `x` ``") {
			t.Fatalf("%q gives %q and %v", before, after, err)
		}
		if strings.Contains(before, "\r") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("line endings are mixed in %q", after)
		}
		const more = "More:\n```\nx\n```\n"
		if again, _ := withBlock(after+more, "make `x`"); again != after+more {
			t.Errorf("a second run gives %q", again)
		}
	}
	for _, broken := range []string{blockStart, blockEnd, blockEnd + blockStart, strings.Repeat(blockStart+blockEnd, 2)} {
		if _, err := withBlock(broken, "make"); err == nil {
			t.Errorf("%q is accepted", broken)
		}
	}
}

func TestServerIsAddedOnceAndAllElseKept(t *testing.T) {
	for _, before := range []string{
		"", "{}", `{"z":1}`, `{"mcpServers":{}}`, "\uFEFF{\r\n\t\"mcpServers\" : {\r\n\t\t\"other\": {}\r\n\t}\r\n}",
		`{"a":{"mcpServers":{}},"mcpServers":{"other":{"n":1.50}}}`,
	} {
		after, err := withServer(settings{text: before})
		var parsed struct {
			MCPServers map[string]struct{ Command string }
		}
		if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(after, "\uFEFF")), &parsed) != nil || parsed.MCPServers["fixloop"].Command != "fixloop" || !onlyAdds(before, after) {
			t.Fatalf("%q gives %q and %v", before, after, err)
		}
		if again, _ := withServer(settings{text: after}); again != after {
			t.Errorf("a second run gives %q", again)
		}
	}
	for _, broken := range []string{"[]", "null", "{", `{"mcpServers":null}`, "// comment\n{}"} {
		if _, err := withServer(settings{text: broken}); err == nil {
			t.Errorf("%q is accepted", broken)
		}
	}
}

func TestHookIsAddedOnceAndAllElseKept(t *testing.T) {
	for _, agent := range hook.Agents {
		for _, before := range []string{
			"", "{}", `{"version":2,"permissions":{"deny":["Bash(rm *)"]}}`, "\uFEFF{\r\n\t\"hooks\": {\r\n\t}\r\n}",
			`{"hooks":{"EVENT":[]}}`, `{"hooks":{"EVENT":[ {"command":"lint // all"} ],"Other":[{"command":"fixloop hook"}]}}`,
		} {
			before = strings.ReplaceAll(before, "EVENT", agent.Event)
			after, err := withHook(before, agent)
			var parsed struct {
				Version int
				Hooks   map[string][]json.RawMessage
			}
			if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(after, "\uFEFF")), &parsed) != nil || !keeps(before, after) {
				t.Fatalf("%s: %q gives %q and %v", agent.Settings, before, after, err)
			}
			if list := parsed.Hooks[agent.Event]; string(list[len(list)-1]) != agent.Entry || agent.Header.Key != "" && parsed.Version == 0 {
				t.Errorf("%s: %q gives %q", agent.Settings, before, after)
			}
			if strings.Contains(before, "\r") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
				t.Errorf("line endings are mixed in %q", after)
			}
			edited := strings.ReplaceAll(after, `"fixloop hook"`, `"\"/my tools/fixloop\" hook --timeout 1m"`)
			for _, text := range []string{after, edited} {
				if again, _ := withHook(text, agent); again != text {
					t.Errorf("a second run gives %q", again)
				}
			}
		}
		for _, broken := range []string{"[]", "null", "{", `{"a":1,}`, `{"hooks":[]}`, `{"hooks":{"` + agent.Event + `":{}}}`} {
			if _, err := withHook(broken, agent); err == nil {
				t.Errorf("%s: %q is accepted", agent.Settings, broken)
			}
		}
	}
}

func TestCommentsAreKeptWhereTheAgentAllowsThem(t *testing.T) {
	const before = `// {mine}
{
    "url": "http://a/*", /* é */
    "hooks": {"AfterAgent": [
        // {"command": "fixloop hook"},
        {"hooks": []}
    ]}
}
`
	after, err := withHook(before, hook.Agent{Comments: true, Event: "AfterAgent", Entry: "1"})
	if want := strings.Replace(before, "[]}", "[]},\n            1", 1); err != nil || after != want {
		t.Errorf("got %v and:\n%s", err, after)
	}
	if _, err := withHook(before, hook.Agents[0]); err == nil || !strings.Contains(err.Error(), "line 1") {
		t.Errorf("got %v", err)
	}
	after, err = withHook("// mine", hook.Agent{Comments: true, Event: "AfterAgent", Entry: "1"})
	if err != nil || !strings.HasPrefix(after, "// mine\n") || !strings.Contains(after, `"AfterAgent"`) {
		t.Errorf("a file with only a comment gives %q and %v", after, err)
	}
}

// keeps reports whether after holds every byte of before, in order.
func keeps(before, after string) bool {
	for i := range len(after) {
		before = strings.TrimPrefix(before, after[i:i+1])
	}
	return before == ""
}

func TestCodexServerIsAddedOnceAndAllElseKept(t *testing.T) {
	for _, before := range []string{
		"", "model = 'a' # mine", "\uFEFF[mcp_servers.other]\r\ncommand = 'x'\r\n", "# [mcp_servers.fixloop]\n",
		"mcp_servers.other.command = 'x'\n",
	} {
		after, err := withCodexServer(before)
		if err != nil || !strings.HasPrefix(after, before) || !strings.HasSuffix(after, inStyleOf(before, codexServer)) {
			t.Fatalf("%q gives %q and %v", before, after, err)
		}
		if again, _ := withCodexServer(after); again != after {
			t.Errorf("a second run gives %q", again)
		}
	}
	for _, broken := range []string{"[", "mcp_servers = 1", "mcp_servers = { other = {} }"} {
		if _, err := withCodexServer(broken); err == nil {
			t.Errorf("%q is accepted", broken)
		}
	}
}

func TestEachAgentGetsTheInstructions(t *testing.T) {
	const gemini = "-- .gemini/settings.json --\n// mine\n"
	for files, want := range map[string]string{
		"":                          "AGENTS.md @CLAUDE.md @GEMINI.md",
		"-- CLAUDE.md --\n# Mine\n": "AGENTS.md CLAUDE.md @GEMINI.md",
		"-- CLAUDE.md --\n```\n@AGENTS.md\n```\n-- GEMINI.md --\nSee @./AGENTS.md\n": "AGENTS.md CLAUDE.md",
		"-- .claude/CLAUDE.md --\n@../AGENTS.md\n-- GEMINI.md --\n# Mine\n":          "AGENTS.md GEMINI.md",
		"-- .claude/CLAUDE.md --\n@AGENTS.md\n":                                      "AGENTS.md .claude/CLAUDE.md @GEMINI.md",
		"-- AGENTS.override.md --\n# Mine\n":                                         "AGENTS.md AGENTS.override.md @CLAUDE.md @GEMINI.md",
		gemini + `{"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}`:             "AGENTS.md @CLAUDE.md",
		gemini + `{"context": {"fileName": "RULES.md"}}`:                             "AGENTS.md @CLAUDE.md @RULES.md",
	} {
		if got := instructed(t, casetest.New(t, "-- go.mod --\n"+files).Root); got != want {
			t.Errorf("%q: got %s, want %s", files, got, want)
		}
	}
}

func TestALinkToTheInstructionsStaysOne(t *testing.T) {
	p := casetest.New(t, "-- AGENTS.md --\n# Mine\n")
	p.Write("GEMINI.md", "AGENTS.md")
	if err := os.Symlink("AGENTS.md", filepath.Join(p.Root, "CLAUDE.md")); err != nil {
		t.Skip(err)
	}
	if got := instructed(t, p.Root); got != "AGENTS.md" {
		t.Errorf("got %s", got)
	}
}

// instructed names the files that change, with @ for one that only imports. A second run must change none.
func instructed(t *testing.T, root string) string {
	var names []string
	for range 2 {
		d := draft{root: root}
		d.instruct("make")
		for _, change := range d.changes {
			if change.after == change.before {
				continue
			} else if change.after == "@./AGENTS.md\n" {
				change.name = "@" + change.name
			}
			names = append(names, change.name)
			if err := change.Write(); err != nil || d.err != nil {
				t.Fatal(err, d.err)
			}
		}
	}
	return strings.Join(names, " ")
}
