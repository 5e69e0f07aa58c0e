//go:build !linux

package process

import "context"

// Watches is false, since only Linux lists processes cheaply enough.
const Watches = false

func watch(context.Context, int, func(Program)) {}

// Starts counts nothing on this system.
type Starts struct{}

// NewStarts returns an idle Starts.
func NewStarts() *Starts { return &Starts{} }

// Add does nothing.
func (*Starts) Add(string) {}

// Take returns nothing.
func (*Starts) Take() []string { return nil }

// Close does nothing.
func (*Starts) Close() {}
