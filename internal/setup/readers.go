package setup

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
)

const (
	// agentsFile is what Codex and Cursor read. Codex prefers the override.
	agentsFile     = "AGENTS.md"
	agentsOverride = "AGENTS.override.md"
	geminiSettings = ".gemini/settings.json"
)

var (
	// importLine is how Claude Code and Gemini CLI take in another file. In code or a comment it is only text.
	importLine = lazy.Compile(`(?:^|\s|\x{FEFF})@(\S+)`)
	// inert is code and comments. No word comes before a fence on its line.
	inert = lazy.Compile("(?ms)^[^\\pL\n]*```[^`\n]*$.*?^[ \t>]*```|^[^\\pL\n]*~~~.*?^[ \t>]*~~~|`[^`\n]*`|<!--.*?-->")
)

// instruct puts the block in AGENTS.md, and within the reach of each agent that does not read that.
func (d *draft) instruct(command string) {
	block := func(text string) (string, error) { return withBlock(text, command) }
	shared := d.edit(agentsFile, block)
	if project.Holds(d.root, agentsOverride) {
		d.edit(agentsOverride, block)
	}
	for _, names := range [][]string{{"CLAUDE.md", ".claude/CLAUDE.md"}, d.geminiFiles()} {
		first := slices.IndexFunc(names, func(name string) bool { return project.Holds(d.root, name) })
		name := names[max(first, 0)]
		folder := filepath.Dir(filepath.Join(d.root, name))
		d.edit(name, func(text string) (string, error) {
			switch {
			case markers(text, blockStart) != nil:
				return block(text)
			case imports(text, folder, shared.path), imports(text, folder, filepath.Join(d.root, agentsFile)):
				return text, nil
			case text != "" && project.Abs(folder, text) == filepath.Join(d.root, agentsFile):
				return text, nil // a link, as git checks it out on Windows
			case first < 0:
				return "@./" + project.PathArg(folder, filepath.Join(d.root, agentsFile)) + "\n", nil
			}
			return block(text) // an import would bring in all else in AGENTS.md too
		})
	}
}

func imports(text, folder, file string) bool {
	found := importLine().FindAllStringSubmatch(inert().ReplaceAllString(text, ""), -1)
	return slices.ContainsFunc(found, func(match []string) bool { return project.Abs(folder, match[1]) == file })
}

// geminiFiles follows context.fileName, which is one name or a list.
func (d *draft) geminiFiles() []string {
	const usual = "GEMINI.md"
	own, _ := open(d.root, geminiSettings)
	file := settings{text: own.before, comments: true}
	setting, _ := file.ensure("[]", "context", "fileName")
	var names []string
	if json.Unmarshal([]byte(setting.json), &names) != nil {
		_ = json.Unmarshal([]byte("["+setting.json+"]"), &names) // any other value is Gemini's to refuse
	}
	names = slices.DeleteFunc(names, func(name string) bool { return filepath.Base(name) != name })
	if slices.Contains(names, agentsFile) {
		return []string{agentsFile}
	} else if len(names) == 0 {
		return []string{usual}
	}
	return names
}
