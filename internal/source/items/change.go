package items

import (
	"bytes"
	"context"
	"errors"

	"fixloop/internal/source"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/outline"
	"fixloop/internal/source/syntax"
)

// Request asks for one edit.
type Request struct {
	Target
	// Code is the new code, where the edit has any.
	Code string
	// Hash is the file's, as Read or List gave it. Writing a replacement or a removal needs it.
	Hash string
	// Apply writes the file. Without it there is only the diff.
	Apply bool
}

// Result is an edit that was made or could be.
type Result struct {
	File string `json:"file"`
	// Hash is that of the file as it now is on disk.
	Hash    string `json:"hash"`
	Diff    string `json:"diff"`
	Applied bool   `json:"applied"`
}

// Replace puts code in the place of an item.
func (p Project) Replace(ctx context.Context, request Request) (Result, error) {
	return p.changeItem(ctx, request, func(o *outline.Outline, item *outline.Item) ([]byte, error) {
		return o.Replace(item, request.Code)
	})
}

// Remove takes an item out of its file.
func (p Project) Remove(ctx context.Context, request Request) (Result, error) {
	return p.changeItem(ctx, request, (*outline.Outline).Remove)
}

// Add puts a test, hook or member into the suite or page object that the target names. With the
// kind "injection" it adds a name to the file's inject().
func (p Project) Add(ctx context.Context, request Request) (Result, error) {
	return p.change(ctx, request, func(o *outline.Outline, query outline.Query) ([]byte, error) {
		if query.Kind == outline.Injection {
			return o.Inject(request.Code)
		}
		query.Kind = "" // the code says what it is
		holder, err := o.Holder(query)
		if err != nil {
			return nil, err
		}
		return o.Add(holder, request.Code)
	})
}

func (p Project) changeItem(ctx context.Context, request Request,
	rewrite func(*outline.Outline, *outline.Item) ([]byte, error)) (Result, error) {
	if request.Apply && request.Hash == "" {
		return Result{}, errors.New("writing needs the file's hash, which read and list give, so that no unseen code is overwritten")
	}
	return p.change(ctx, request, func(o *outline.Outline, query outline.Query) ([]byte, error) {
		item, err := o.Select(query)
		if err != nil {
			return nil, err
		}
		return rewrite(o, item)
	})
}

func (p Project) change(ctx context.Context, request Request,
	rewrite func(*outline.Outline, outline.Query) ([]byte, error)) (Result, error) {
	o, query, err := p.open(request.Target)
	if err != nil {
		return Result{}, err
	}
	change := edit.Change{Path: o.File.Path, Before: o.File.Text}
	result := Result{File: change.Path, Hash: edit.Hash(change.Before)}
	if request.Hash != "" && request.Hash != result.Hash {
		return Result{}, edit.Stale(change.Path, "that hash was taken; read it again")
	}
	change.After, err = rewrite(o, query)
	if err != nil {
		return Result{}, err
	}
	result.Diff = edit.Patch(p.Root, []edit.Change{change})
	if request.Apply && !bytes.Equal(change.Before, change.After) {
		if err := edit.Write(ctx, p.Root, []edit.Change{change}); err != nil {
			return Result{}, err
		}
		result.Hash = edit.Hash(change.After)
		result.Applied = true
	}
	return result, nil
}

// ErrorCode names the class of an error for programs: stale, ambiguous, not-found, syntax, foreign,
// unavailable, or "" for any other.
func ErrorCode(err error) string {
	if _, ambiguous := errors.AsType[*source.AmbiguousError](err); ambiguous {
		return "ambiguous"
	}
	for code, class := range map[string]error{
		"stale": edit.ErrStale, "not-found": source.ErrNotFound, "syntax": edit.ErrSyntax,
		"foreign": edit.ErrForeign, "unavailable": syntax.ErrUnavailable,
	} {
		if errors.Is(err, class) {
			return code
		}
	}
	return ""
}
