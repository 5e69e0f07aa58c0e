package gotest

import (
	"bytes"

	"fixloop/internal/base/clip"
)

const (
	// A transcript is thinned once it has grown by roomy, and keeps half as much of
	// each end. While all of them together hold over crowded, cramped takes roomy's place.
	roomy   = 8 << 20
	cramped = 64 << 10
	crowded = 48 << 20

	// What thinning keeps of the first message from each place, and of a crash.
	keptOfMessage = 2 << 10
	keptOfCrash   = 256 << 10
	mostPlaces    = 200
)

// transcript is what one test printed. Beyond a size it loses its middle, but
// not the first message from any line of source, nor the start of a crash.
type transcript struct {
	recent []byte
	// The rest is used only after the first thinning.
	kept   []byte
	cut    int // bytes lost between kept and recent
	places map[string]bool
}

// write adds output. held is the size of all transcripts.
func (t *transcript) write(output []byte, held *int) {
	t.recent = append(t.recent, output...)
	*held += len(output)
	limit := roomy
	if *held > crowded {
		limit = cramped
	}
	if len(t.recent) > limit {
		*held -= t.size()
		t.thin(limit / 2)
		*held += t.size()
	}
}

func (t *transcript) size() int { return len(t.kept) + len(t.recent) }

func (t *transcript) thin(keep int) {
	tail := len(t.recent) - keep
	if end := bytes.IndexByte(t.recent[tail:], '\n'); end >= 0 && end < keep/2 {
		tail += end + 1
	}
	middle := t.recent[:tail]
	if t.places == nil {
		t.places = map[string]bool{}
		head := min(keep, tail)
		t.kept = bytes.Clone(middle[:head])
		middle = middle[head:]
	}
	for len(middle) > 0 {
		line, _, _ := bytes.Cut(middle, []byte("\n"))
		size := t.worthKeeping(line)
		if size == 0 {
			size = min(len(line)+1, len(middle))
			t.cut += size
		} else {
			size = min(size, len(middle))
			if t.cut > 0 {
				t.kept = append(t.kept, clip.Marker(t.cut)+"\n"...)
			}
			t.kept = append(t.kept, middle[:size]...)
			t.cut = 0
		}
		middle = middle[size:]
	}
	t.recent = bytes.Clone(t.recent[tail:])
}

// worthKeeping returns how many bytes to keep from the start of line on.
func (t *transcript) worthKeeping(line []byte) int {
	start := line[:min(len(line), 1024)]
	place, size := "", keptOfMessage
	if at := crashStart().FindIndex(start[:min(len(start), 40)]); at != nil && at[0] == 0 || bytes.Equal(line, []byte(raceHeading)) {
		place, size = string(start[:3]), keptOfCrash
	} else if end := bytes.Index(start, []byte(".go:")); end >= 0 && bytes.HasPrefix(start, []byte("    ")) {
		number, _, _ := bytes.Cut(start[end+len(".go:"):], []byte(":"))
		place = string(start[:end]) + string(number)
	}
	if place == "" || t.places[place] || len(t.places) >= mostPlaces && size == keptOfMessage {
		return 0
	}
	t.places[place] = true
	return size
}

func (t *transcript) String() string {
	if t.cut == 0 {
		return string(t.kept) + string(t.recent)
	}
	return string(t.kept) + clip.Marker(t.cut) + "\n" + string(t.recent)
}

// release empties the transcript, and keeps a small buffer for its next use.
func (t *transcript) release(held *int) {
	*held -= t.size()
	if cap(t.recent) > cramped {
		t.recent = nil
	}
	*t = transcript{recent: t.recent[:0]}
}
