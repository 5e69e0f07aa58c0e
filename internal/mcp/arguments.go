package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// schemaOf gives a list the type "array". The library's ["null", "array"] makes Gemini refuse every request.
func schemaOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]string](): {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
	}})
	if err != nil {
		panic(err) // a fault in the type, as sdk.AddTool has it too
	}
	return schema
}

// dropNulls takes null for an argument that is left out, which is what models mean by it.
func dropNulls(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		var arguments map[string]json.RawMessage
		if call, isCall := request.(*sdk.CallToolRequest); isCall && json.Unmarshal(call.Params.Arguments, &arguments) == nil {
			maps.DeleteFunc(arguments, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
			call.Params.Arguments = nil
			if len(arguments) > 0 {
				call.Params.Arguments, _ = json.Marshal(arguments) // they came as JSON
			}
		}
		return next(ctx, method, request)
	}
}
