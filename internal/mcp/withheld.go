package mcp

import (
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// filtering has the clients that filter a server's environment, by the names that they give in the handshake.
// See DEFAULT_ENV_VARS in Codex's rmcp-client, and docs/tools/mcp-server.md of Gemini CLI.
var filtering = map[string]struct{ withholds, setting string }{
	"codex-mcp-client":      {"Codex withholds most environment variables", "env_vars, in config.toml"},
	"gemini-cli-mcp-client": {"Gemini CLI withholds variables named like secrets", "env, in settings.json"},
}

// passedByLibrary is all that the protocol's TypeScript library passes on by default: its DEFAULT_INHERITED_ENV_VARS.
var passedByLibrary = strings.Fields(`HOME LOGNAME PATH SHELL TERM USER
	APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE`)

// withheld says that the tests did not get the environment of the user's shell, or is empty.
// The protocol does not tell which variables are missing, so it can only say where to add one.
func (s *server) withheld(call *sdk.CallToolRequest) string {
	const advice = ", so a test may fail or skip only here. Name those it needs in this server's "
	if info := call.ClientInfo(); info != nil {
		if client, filters := filtering[info.Name]; filters {
			return "note: " + client.withholds + advice + client.setting + ".\n"
		}
	}
	for _, variable := range s.Environ {
		if name, _, _ := strings.Cut(variable, "="); !slices.Contains(passedByLibrary, name) {
			return ""
		}
	}
	return "note: the client has passed on only basic environment variables such as PATH" + advice + "settings.\n"
}
