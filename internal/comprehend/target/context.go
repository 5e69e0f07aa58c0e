package target

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/words"
	"fixloop/internal/source"
)

// Files finds what a file can see.
type Files interface {
	// Declared returns the units of a name in a script, or in the package of a Go file.
	Declared(in *ir.File, name string) []*ir.Unit
	// Imported returns the project's file that a script imports, or nil.
	Imported(by *ir.File, module string) *ir.File
	// Private reports whether a file is not to be shown to the agent.
	Private(*ir.File) bool
}

// What reaches outside the process. A module stands for those below it too.
var (
	effectModules = words.Set("os net syscall database plugin io/ioutil golang.org/x/sys " +
		"fs fs-extra child_process http https http2 dgram dns tls worker_threads cluster process rimraf execa shelljs axios")
	effectGlobals = words.Set("process fetch require import eval XMLHttpRequest WebSocket Deno Bun")
)

// Packages that every reader knows, and whose results depend on their arguments alone.
var familiar = words.Set("bytes cmp encoding/base64 encoding/hex encoding/json errors fmt maps math math/bits net/url net/netip " +
	"path regexp slices sort strconv strings sync time unicode unicode/utf8")

// What differs from one run, or one machine, to the next.
var unsteady = words.Set("time.Now time.Since time.Until time.Sleep time.After time.Local Date Math.random performance crypto Intl " +
	"setTimeout setInterval window document navigator localStorage globalThis import.meta")

// New gathers the context of a unit.
func New(u *ir.Unit, files Files) *Target {
	g := gatherer{Target: &Target{Unit: u, Parts: partsOf(u)}, files: files, room: contextBytes}
	g.seen = words.SetOf(g.Parts)
	// The queue goes on past the room in the prompt, since an effect may lie anywhere.
	for g.queue = slices.Clone(g.Parts); len(g.queue) > 0; g.queue = g.queue[1:] {
		g.follow(g.queue[0])
	}
	return g.Target
}

type gatherer struct {
	*Target
	files Files
	room  int
	seen  map[*ir.Unit]bool
	queue []*ir.Unit
}

func (g *gatherer) follow(u *ir.Unit) {
	if u.Owner != "" {
		g.name(u.File, u.Owner)
	}
	for n := range u.Node.All() {
		switch {
		case n.Is(ir.Name) && !isParam(u, n.Text) && !isKey(n, u.File):
			g.name(u.File, n.Text)
		case n.Is(ir.Member):
			g.member(u, n)
		}
	}
}

func isParam(u *ir.Unit, name string) bool {
	return slices.ContainsFunc(u.Params, func(p ir.Field) bool { return p.Name == name })
}

// isKey reports whether a name is the key of a script's object. A Go map's key may be a constant.
func isKey(n *ir.Node, in *ir.File) bool {
	return !in.IsGo() && n.Parent.Is(ir.Assign, ir.Pair) && n.Parent.Child(0) == n
}

func (g *gatherer) name(in *ir.File, name string) {
	if g.addNamed(in, name, false) {
		return
	}
	imported, isImport := in.Imports[name]
	switch {
	case isImport:
		g.imported(in, imported)
	case !in.IsGo() && effectGlobals[name]:
		g.Effect = cmp.Or(g.Effect, name)
	case unsteady[name]:
		g.Hidden = cmp.Or(g.Hidden, name)
	}
}

// member takes any method of that name, as no types are at hand to tell which is meant.
func (g *gatherer) member(u *ir.Unit, n *ir.Node) {
	if path := n.Path(); unsteady[path] {
		g.Hidden = cmp.Or(g.Hidden, path)
	}
	object := n.Child(0).Path()
	if imported, is := u.File.Imports[object]; is && imported.Name == "" {
		if from := g.files.Imported(u.File, imported.From); from != nil {
			g.addNamed(from, n.Text, false)
		}
		return
	}
	g.addNamed(u.File, n.Text, true)
	for _, known := range g.Context {
		if known.Kind == source.Class && known.File != u.File {
			g.addNamed(known.File, n.Text, true)
		}
	}
}

func (g *gatherer) imported(by *ir.File, imported ir.Import) {
	if from := g.files.Imported(by, imported.From); from != nil && g.addNamed(from, imported.Name, false) {
		return
	}
	if by.IsGo() && familiar[imported.From] {
		return
	}
	g.Hidden = cmp.Or(g.Hidden, imported.From)
	module := strings.TrimPrefix(imported.From, "node:")
	for effect := range effectModules {
		if module == effect || strings.HasPrefix(module, effect+"/") {
			g.Effect = cmp.Or(g.Effect, imported.From)
		}
	}
}

func (g *gatherer) addNamed(in *ir.File, name string, methods bool) (found bool) {
	for _, u := range g.files.Declared(in, name) {
		if (u.Kind == source.Method) == methods {
			found = true
			g.add(u)
		}
	}
	return found
}

func (g *gatherer) add(u *ir.Unit) {
	if g.seen[u] {
		return
	}
	g.seen[u] = true
	g.queue = append(g.queue, u)
	size := len(text(u, nil))
	if u.Kind == ir.Variable && within(u, g.Context) {
		size = 0
	}
	if size > g.room || g.files.Private(u.File) {
		g.Hidden = cmp.Or(g.Hidden, u.FullName())
		return
	}
	g.room -= size
	g.Context = append(g.Context, u)
}
