// Package mcp serves fixloop to agents over the Model Context Protocol. Like the
// command line it is a thin front: arguments in, one call, the result out.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fixloop/internal/base/clip"
	"fixloop/internal/result/render"
	"fixloop/internal/runner/known"
	"fixloop/internal/source/edit"
)

// DefaultPatience is under the 60 seconds after which common clients give up on a call.
const DefaultPatience = 45 * time.Second

// answerSize leaves room in the budget for the line that tells of a cut.
const answerSize = render.DefaultBudget - 200

// Settings say where and how to serve.
type Settings struct {
	Workdir string
	Environ []string
	Version string
	// Patience is how long a call waits for a run before it says to call again.
	Patience time.Duration
}

type server struct {
	Settings
	// root is the folder that no request may leave.
	root string
	// life ends when the server does, and takes any run with it.
	life context.Context

	// running is locked while a run is going.
	running sync.Mutex
	// job is the run that is going, or whose result nobody has fetched.
	job atomic.Pointer[job]
	// lastRoot is where the last run stored its report.
	lastRoot atomic.Pointer[string]
}

// Serve answers one client until it leaves or ctx ends.
func Serve(ctx context.Context, settings Settings, in io.Reader, out io.Writer) error {
	life, end := context.WithCancelCause(ctx)
	root := known.NearestRoot(settings.Workdir)
	s := &server{Settings: settings, root: root, life: life}
	s.lastRoot.Store(&root)
	protocol := sdk.NewServer(&sdk.Implementation{Name: "fixloop", Version: settings.Version}, &sdk.ServerOptions{
		Instructions: "Run tests with `test`, and fix the code under test. Do not delete, skip or loosen a failing test: if it is wrong, stop and say so.",
	})
	protocol.AddReceivingMiddleware(dropNulls, s.recoverEdits)
	s.addTestTools(protocol)
	s.addSourceTools(protocol)

	left := func() { end(errors.New("the run was stopped: the client has left")) }
	err := protocol.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(endNotifier{in, left}), Writer: nopCloser{out}})
	left()
	if last := s.job.Load(); last != nil {
		<-last.done
	}
	if life.Err() != nil && (errors.Is(err, io.EOF) || errors.Is(err, context.Canceled)) {
		return nil
	}
	return err
}

// endNotifier tells of the end of the input at once, while calls are still being answered.
type endNotifier struct {
	io.Reader
	ended func()
}

func (r endNotifier) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil {
		r.ended()
	}
	return n, err
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// addTool adds a tool that answers in text alone: a typed result would be sent twice.
func addTool[In any](to *sdk.Server, name, description string, readOnly bool, call func(context.Context, *sdk.CallToolRequest, In) (string, error)) {
	tool := &sdk.Tool{Name: name, Description: description, InputSchema: schemaOf[In](), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly, OpenWorldHint: new(false)}}
	sdk.AddTool(to, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		text, err := call(ctx, request, in)
		if err != nil {
			return nil, nil, errors.New(within(err.Error()))
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil, nil
	})
}

// recoverEdits deals with a killed edit before each call, as each command does, and adds a word of it to the answer.
func (s *server) recoverEdits(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if _, isCall := request.(*sdk.CallToolRequest); !isCall {
			return next(ctx, method, request)
		}
		notes := edit.Recover(s.Workdir)
		result, err := next(ctx, method, request)
		if answer, _ := result.(*sdk.CallToolResult); answer != nil && len(notes) > 0 {
			answer.Content = append(answer.Content, &sdk.TextContent{Text: within(strings.Join(notes, "\n"))})
		}
		return result, err
	}
}

// page returns as much of a text as the budget holds, and says how to get the rest.
func page(text string, offset int) string {
	offset = min(max(offset, 0), len(text))
	end := min(offset+answerSize, len(text))
	if end == len(text) {
		return strings.ToValidUTF8(text[offset:], "")
	}
	if line := strings.LastIndexByte(text[offset:end], '\n'); line > answerSize/2 {
		end = offset + line + 1
	}
	return strings.ToValidUTF8(text[offset:end], "") + fmt.Sprintf("\n… cut at byte %d of %d: call again with offset %d\n", end, len(text), end)
}

// within cuts a text that cannot be asked for again.
func within(text string) string { return clip.Ends(text, answerSize) }
