package history

import "fixloop/internal/event"

// Is reports whether this is the entry of a test. Its stored name cannot tell, if a secret is hidden in that.
func (e *Entry) Is(test event.Test) bool { return e.Key == testKey(test.Identity()) }
