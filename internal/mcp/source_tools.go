package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fixloop/internal/source/items"
)

func (s *server) project() items.Project { return items.Project{Root: s.root, Workdir: s.Workdir} }

type listArguments struct {
	Paths  []string `json:"paths,omitempty" jsonschema:"files or folders"`
	Offset int      `json:"offset,omitempty" jsonschema:"the byte to go on from"`
}

func (s *server) list(ctx context.Context, _ *sdk.CallToolRequest, in listArguments) (string, error) {
	listing, err := s.project().List(ctx, in.Paths, nil)
	if err != nil {
		return "", err
	}
	return page(cmp.Or(listing.Text()+strings.Join(listing.Notes, "\n"), "found nothing to list"), in.Offset), nil
}

type targetArguments struct {
	Place string `json:"place" jsonschema:"FILE, FILE:LINE or FILE:LINE:COLUMN"`
	Name  string `json:"name,omitempty" jsonschema:"the item's name or title"`
	Kind  string `json:"kind,omitempty" jsonschema:"the item's kind, as source_list gives it"`
}

type readArguments struct {
	targetArguments
	Offset int `json:"offset,omitempty" jsonschema:"the byte to go on from"`
}

func (s *server) read(_ context.Context, _ *sdk.CallToolRequest, in readArguments) (string, error) {
	excerpt, err := s.project().Read(items.Target(in.targetArguments))
	if err != nil {
		return "", err
	}
	return page(excerpt.Heading()+"\n"+excerpt.Code, in.Offset), nil
}

type replaceArguments struct {
	targetArguments
	Code  string `json:"code" jsonschema:"the new code"`
	Hash  string `json:"hash" jsonschema:"from source_read"`
	Apply bool   `json:"apply,omitempty" jsonschema:"write the file; otherwise only show the diff"`
}

func (s *server) replace(ctx context.Context, _ *sdk.CallToolRequest, in replaceArguments) (string, error) {
	request := items.Request{Target: items.Target(in.targetArguments), Code: in.Code, Hash: in.Hash, Apply: in.Apply}
	result, err := s.project().Replace(ctx, request)
	if err != nil {
		return "", err
	}
	outcome := "nothing is written"
	if result.Applied {
		outcome = "wrote " + result.File
	}
	return within(fmt.Sprintf("%s, hash %s\n%s", outcome, result.Hash, result.Diff)), nil
}
