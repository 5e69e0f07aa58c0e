package mcp

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fixloop/internal/casetest"
)

const shop = "-- go.mod --\nmodule shop\n-- cart/cart_test.go --\npackage cart\n\nfunc TestOld() {}\n"

func connect(t *testing.T, workdir string) *sdk.ClientSession {
	t.Helper()
	return connectAs(t, "test", Settings{Workdir: workdir})
}

func connectAs(t *testing.T, name string, settings Settings) *sdk.ClientSession {
	settings.Patience = DefaultPatience
	t.Helper()
	requests, toServer := io.Pipe()
	answers, toClient := io.Pipe()
	served := make(chan error)
	go func() {
		served <- Serve(t.Context(), settings, requests, toClient)
	}()
	client := sdk.NewClient(&sdk.Implementation{Name: name}, nil)
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = session.Close()
		<-served
	})
	return session
}

func call(t *testing.T, session *sdk.ClientSession, tool, arguments string) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, content := range result.Content {
		texts = append(texts, content.(*sdk.TextContent).Text)
	}
	return strings.Join(texts, "\n")
}

func TestEveryArgumentHasOneTypeAndADescription(t *testing.T) {
	listed, err := connect(t, t.TempDir()).ListTools(t.Context(), nil)
	if err != nil || len(listed.Tools) == 0 {
		t.Fatal(listed, err)
	}
	for _, tool := range listed.Tools {
		if text, _ := json.Marshal(tool); strings.Contains(string(text), `"type":[`) {
			t.Errorf("%s has a list of types: %s", tool.Name, text)
		}
		for name, schema := range tool.InputSchema.(map[string]any)["properties"].(map[string]any) {
			if schema := schema.(map[string]any); schema["type"] == nil || schema["description"] == nil {
				t.Errorf("%s of %s is %v", name, tool.Name, schema)
			}
		}
	}
}

func TestNullIsAnArgumentLeftOut(t *testing.T) {
	session := connect(t, casetest.New(t, shop).Root)
	for _, c := range []struct{ tool, arguments, want string }{
		{"source_list", `{"paths": null, "offset": null}`, "TestOld"},
		{"source_list", `null`, "TestOld"},
		{"source_read", `{"place": "cart/cart_test.go:3", "name": null, "kind": null}`, "func TestOld"},
		{"source_read", `{"place": null}`, `missing properties: ["place"]`},
	} {
		if got := call(t, session, c.tool, c.arguments); !strings.Contains(got, c.want) {
			t.Errorf("%s %s: %s", c.tool, c.arguments, got)
		}
	}
}

func TestACallUndoesAKilledEdit(t *testing.T) {
	p := casetest.New(t, shop)
	session := connect(t, filepath.Join(p.Root, "cart"))
	before, _ := os.ReadFile(filepath.Join(p.Root, "cart/cart_test.go"))
	after := strings.Replace(string(before), "Old", "New", 1)
	change := map[string]any{"Path": "cart/cart_test.go", "Before": before, "After": []byte(after)}
	journal, _ := json.Marshal(map[string]any{"ID": "X", "Changes": []any{change}})
	p.Write("cart/cart_test.go", after)
	p.Write(".fixloop/edit-undo.json", string(journal))
	if got := call(t, session, "source_list", "{}"); !strings.Contains(got, "TestOld") || !strings.Contains(got, "undid an interrupted edit") {
		t.Error(got)
	}
}

func TestAnAnswerSaysThatVariablesWereWithheld(t *testing.T) {
	all := slices.Repeat([]string{"A=1"}, 40)
	for _, c := range []struct {
		client  string
		environ []string
		want    string
	}{
		{"codex-mcp-client", all, "env_vars"}, {"gemini-cli-mcp-client", all, "settings.json"},
		{"other", []string{"HOME=/home/ann", "PATH=/bin"}, "only basic environment variables"},
		{"other", []string{`USERPROFILE=C:\Users\ann`, `PATH=C:\bin`}, "only basic environment variables"},
		{"codex-like", all[:6], ""}, {"claude-code", all, ""},
	} {
		got := call(t, connectAs(t, c.client, Settings{Workdir: t.TempDir(), Environ: c.environ}), "test", "{}")
		if !strings.Contains(got, c.want) || strings.Contains(got, "\nnote: ") != (c.want != "") {
			t.Errorf("%s: %s", c.client, got)
		}
	}
}
