//go:build !linux

package process

import "context"

// watch shows nothing, since only Linux lists processes cheaply enough.
func watch(context.Context, int, func(Program)) {}
