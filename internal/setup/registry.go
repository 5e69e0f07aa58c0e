package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

const serverEntry = `"fixloop": {"command": "fixloop", "args": ["mcp"]}`

// withServer returns the text of .mcp.json with fixloop among its servers. It
// inserts text, so that the file's order and layout stay as they are.
func withServer(text string) (string, error) {
	document, _ := strings.CutPrefix(text, "\uFEFF")
	if strings.TrimSpace(document) == "" {
		return "{\n  \"mcpServers\": {\n    " + serverEntry + "\n  }\n}\n", nil
	}
	var top map[string]json.RawMessage
	if err := json.Unmarshal([]byte(document), &top); err != nil {
		return "", fmt.Errorf("it is not a JSON object: %w", err)
	} else if top == nil {
		return "", errors.New("it is not a JSON object")
	}
	listed, hasServers := top["mcpServers"]
	if !hasServers {
		return insertMember(text, strings.IndexByte(text, '{'), "  ", "\"mcpServers\": {\n    "+serverEntry+"\n  }"), nil
	}
	var servers map[string]json.RawMessage
	if json.Unmarshal(listed, &servers) != nil || servers == nil {
		return "", errors.New("its mcpServers is not an object")
	} else if servers["fixloop"] != nil {
		return text, nil
	}
	return insertMember(text, len(text)-len(document)+valueOffset(document, "mcpServers"), "    ", serverEntry), nil
}

// valueOffset finds the last value of a key in a valid JSON object.
func valueOffset(object, key string) (offset int) {
	decoder := json.NewDecoder(strings.NewReader(object))
	_, _ = decoder.Token()
	for decoder.More() {
		var value json.RawMessage
		name, _ := decoder.Token()
		if decoder.Decode(&value) == nil && name == key {
			offset = int(decoder.InputOffset()) - len(value)
		}
	}
	return offset
}

// insertMember adds a first member to the object whose brace is at an offset.
func insertMember(text string, brace int, indent, member string) string {
	added := "\n" + indent + member + ","
	if strings.HasPrefix(strings.TrimSpace(text[brace+1:]), "}") {
		added = "\n" + indent + member + "\n" + indent[2:]
	}
	return text[:brace+1] + inStyleOf(text, added) + text[brace+1:]
}
