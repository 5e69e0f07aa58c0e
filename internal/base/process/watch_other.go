//go:build !linux

package process

import "context"

// Watches is false, since only Linux lists processes cheaply enough.
const Watches = false

func watch(context.Context, int, func(Program)) {}
