package render

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"fixloop/internal/report"
)

const (
	// pathEnd is how many of the innermost calls that led to the failure come before all others.
	pathEnd = 4
	// earlyCalls is how many calls with steps, and how many that raised or were odd, come before the other functions.
	earlyCalls = 6
	// mostSkips is how often a wish that is too large is passed over for the smaller ones after it.
	mostSkips = 4
)

// function tells apart those of one name.
type function struct {
	name  string
	place report.Place
}

// callNode is a call, and how much of it is shown.
type callNode struct {
	*report.Call
	caller   *callNode
	children []*callNode
	detail   int
}

func (n *callNode) function() function { return function{n.Function, n.Place} }

// leftOut counts the calls that it made and that are not shown, by their functions.
func (n *callNode) leftOut() map[string]int {
	counts := map[string]int{}
	maps.Copy(counts, n.Folded)
	for _, call := range n.children {
		if call.detail == hidden {
			counts[call.Function]++
		}
	}
	return counts
}

type callTree struct {
	// root stands for the test.
	root *callNode
	// calls holds them all, the one that ended last at the head.
	calls []*callNode
	// counts has the calls of each function, folded ones too.
	counts map[string]int
}

func newCallTree(t *report.Traced) *callTree {
	tree := &callTree{counts: map[string]int{}}
	tree.root = tree.add(&report.Call{Calls: t.Calls, Folded: t.Folded}, nil)
	tree.root.detail = brief
	return tree
}

func (tree *callTree) add(call *report.Call, caller *callNode) *callNode {
	node := &callNode{Call: call, caller: caller, children: make([]*callNode, len(call.Calls))}
	if caller != nil {
		tree.calls = append(tree.calls, node)
		tree.counts[call.Function]++
	}
	for name, count := range call.Folded {
		tree.counts[name] += count
	}
	for i, child := range slices.Backward(call.Calls) {
		node.children[i] = tree.add(child, node)
	}
	return node
}

// wish is to show a call in some detail.
type wish struct {
	call   *callNode
	detail int
}

// fit grants as many wishes as the room holds.
func (tree *callTree) fit(r room) string {
	wishes := tree.wishes()
	textOf := func(granted int) string {
		for _, call := range tree.calls {
			call.detail = hidden
		}
		for _, w := range wishes[:granted] {
			w.call.detail = max(w.call.detail, w.detail)
		}
		return tree.text()
	}
	// A call takes a row, and there are few wishes for each.
	if r.rows < len(tree.calls) {
		wishes = wishes[:min(len(wishes), max(r.rows, 0)*len(callDetails))]
	} else if all := textOf(len(wishes)); r.holds(all) {
		return all
	}
	granted := 0
	for range mostSkips {
		granted += sort.Search(len(wishes)-granted, func(more int) bool { return !r.holds(textOf(granted + more + 1)) })
		if granted == len(wishes) {
			break
		}
		wishes = slices.Delete(wishes, granted, granted+1)
	}
	return r.keep(textOf(granted))
}

// wishes orders all that could be shown. The faulty function may be any, so one call of each comes before
// the details of all but a few.
func (tree *callTree) wishes() []wish {
	list := wishList{wished: map[*callNode]int{}, functions: map[function]bool{}}
	stepped := tree.latest(func(call *callNode) bool { return len(call.Steps) > 0 })
	list.add(terse, stepped[:min(len(stepped), 1)]...)
	list.add(brief, stepped...)
	list.add(full, stepped[:min(len(stepped), 1)]...)
	path := tree.failurePath()
	list.add(brief, path...)
	list.add(terse, tree.latest(func(call *callNode) bool {
		// One error passes through many calls, and it is the first that tells.
		passedOn := slices.ContainsFunc(call.Calls, func(inner *report.Call) bool { return inner.Error == call.Error })
		return call.Error != "" && !passedOn || call.Odd || len(call.Caught) > 0
	})...)
	for _, call := range tree.oneOfEach() {
		if !list.functions[call.function()] {
			list.add(bare, call)
		}
	}
	first := list.calls()
	list.add(terse, first...)
	list.add(brief, first...)
	for _, call := range first {
		list.addCallers(call)
	}
	list.add(full, path...)
	list.add(full, stepped...)
	list.add(brief, tree.distinct()...)
	list.add(full, list.calls()...)
	list.add(full, tree.calls...)
	return list.wishes
}

// latest returns the few calls of some kind that are nearest the failure.
func (tree *callTree) latest(chosen func(*callNode) bool) (calls []*callNode) {
	for _, call := range tree.calls {
		if len(calls) < earlyCalls && chosen(call) {
			calls = append(calls, call)
		}
	}
	return calls
}

// failurePath returns the test's last call before it failed and, if that did not return, the innermost calls that it was in.
func (tree *callTree) failurePath() []*callNode {
	last := tree.calls[max(0, slices.IndexFunc(tree.calls, func(call *callNode) bool { return call.BeforeFailure }))]
	var path []*callNode
	for call := last; len(call.children) > 0 && (call.Error != "" || call.Unfinished); {
		if call = call.children[len(call.children)-1]; call.Error == "" && !call.Unfinished {
			break
		}
		path = append(path, call)
	}
	slices.Reverse(path)
	return append([]*callNode{last}, path[:min(len(path), pathEnd)]...)
}

// oneOfEach returns the last call of each function. Those that ran last come first, and those that ran seldom.
func (tree *callTree) oneOfEach() (calls []*callNode) {
	seen := map[function]bool{}
	for _, call := range tree.calls {
		if !seen[call.function()] {
			seen[call.function()] = true
			calls = append(calls, call)
		}
	}
	// A thousand calls weigh as much as having run first and not last.
	const ofThousand = 3
	remoteness := map[*callNode]float64{}
	for i, call := range calls {
		remoteness[call] = float64(i)/float64(len(calls)) + math.Log10(float64(tree.counts[call.Function]))/ofThousand
	}
	slices.SortStableFunc(calls, func(a, b *callNode) int { return cmp.Compare(remoteness[a], remoteness[b]) })
	return calls
}

// distinct leaves out the calls that repeat a later one, with the same values, and all that they called.
func (tree *callTree) distinct() (calls []*callNode) {
	seen := map[string]bool{}
	repeats := map[*callNode]bool{}
	for _, call := range tree.calls {
		key := call.Function + "\x00" + call.Result + "\x00" + call.Error
		for _, arg := range call.Args {
			key += "\x00" + arg.Text
		}
		if repeats[call] = seen[key] || repeats[call.caller]; !repeats[call] {
			seen[key] = true
			calls = append(calls, call)
		}
	}
	return calls
}

type wishList struct {
	wishes    []wish
	wished    map[*callNode]int
	functions map[function]bool
}

// add also wishes for those callers of each call whose functions have no call yet.
func (l *wishList) add(detail int, calls ...*callNode) {
	for _, call := range calls {
		isNew := l.wished[call] == hidden
		l.put(call, detail)
		for caller := call.caller; isNew && caller.caller != nil && l.wished[caller] == hidden; caller = caller.caller {
			if !l.functions[caller.function()] {
				l.put(caller, bare)
			}
		}
	}
}

// addCallers leaves a deep recursion for later.
func (l *wishList) addCallers(call *callNode) {
	for range deepestIndent {
		if call = call.caller; call.caller == nil {
			return
		}
		l.put(call, brief)
	}
}

func (l *wishList) put(call *callNode, detail int) {
	if l.wished[call] < detail {
		l.wished[call] = detail
		l.functions[call.function()] = true
		l.wishes = append(l.wishes, wish{call, detail})
	}
}

// calls returns those that are wished for, in that order. One may come twice.
func (l *wishList) calls() (calls []*callNode) {
	for _, w := range l.wishes {
		calls = append(calls, w.call)
	}
	return calls
}
