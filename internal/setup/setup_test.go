package setup

import (
	"encoding/json"
	"strings"
	"testing"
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
	for _, before := range []string{"", "\uFEFF", "# Rules", "# Rules\r\n\r\nBe kind.\r\n", "caf\xe9\n"} {
		after, err := withBlock(before, "make `x`")
		if err != nil || !strings.HasPrefix(after, before) || !strings.Contains(after, "`` make `x` ``") {
			t.Fatalf("%q gives %q and %v", before, after, err)
		}
		if strings.Contains(before, "\r") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("line endings are mixed in %q", after)
		}
		if again, _ := withBlock(after+"More.", "make `x`"); again != after+"More." {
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
		after, err := withServer(before)
		var parsed struct {
			MCPServers map[string]struct{ Command string }
		}
		if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(after, "\uFEFF")), &parsed) != nil || parsed.MCPServers["fixloop"].Command != "fixloop" || !onlyAdds(before, after) {
			t.Fatalf("%q gives %q and %v", before, after, err)
		}
		if again, _ := withServer(after); again != after {
			t.Errorf("a second run gives %q", again)
		}
	}
	for _, broken := range []string{"[]", "null", "{", `{"mcpServers":null}`, "// comment\n{}"} {
		if _, err := withServer(broken); err == nil {
			t.Errorf("%q is accepted", broken)
		}
	}
}
