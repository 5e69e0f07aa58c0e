package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fixloop/internal/config"
	"fixloop/internal/heal"
	"fixloop/internal/report"
)

type healArguments struct {
	selection
	Apply bool `json:"apply,omitempty" jsonschema:"write the proved edits; otherwise only return the patch"`
}

func (s *server) heal(ctx context.Context, call *sdk.CallToolRequest, in healArguments) (string, error) {
	settings, err := config.Load(s.Workdir)
	if err = errors.Join(err, s.confine(in.Paths)); err != nil {
		return "", err
	}
	request := heal.Request{Target: settings.Request(s.Workdir, s.Environ).Target, Apply: in.Apply}
	request.Paths, request.Name, request.JUnit = in.Paths, in.Name, nil // JUnit XML has no steps
	return s.run(ctx, call, func(ctx context.Context, _ *job) (string, error) {
		result := heal.Run(ctx, request)
		if result.Result == report.Error {
			return "", errors.New(result.Account())
		}
		return within(result.Account() + result.Patch), nil
	})
}
