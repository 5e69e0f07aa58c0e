package clip

import "bytes"

// Buffer keeps the head and the tail of whatever is written to it.
type Buffer struct {
	// Limit is the size of the head, and of the tail.
	Limit int

	head    []byte
	ring    []byte // the tail; once full, its oldest byte is at ring[oldest]
	oldest  int
	written int
}

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	size := len(p)
	b.written += size
	p = fill(&b.head, p, b.Limit)
	p = fill(&b.ring, p, b.Limit)
	p = p[max(0, len(p)-b.Limit):]
	for len(p) > 0 {
		n := copy(b.ring[b.oldest:], p)
		b.oldest = (b.oldest + n) % b.Limit
		p = p[n:]
	}
	return size, nil
}

// fill appends as much of p as the limit allows, and returns the rest.
func fill(to *[]byte, p []byte, limit int) []byte {
	n := min(len(p), limit-len(*to))
	*to = append(*to, p[:n]...)
	return p[n:]
}

// Len is the number of bytes written, kept or not.
func (b *Buffer) Len() int { return b.written }

// Bytes returns what was kept, with a marker for the rest. It is valid until the next change.
func (b *Buffer) Bytes() []byte {
	if len(b.ring) == 0 {
		return b.head
	}
	var marker []byte
	if cut := b.written - len(b.head) - len(b.ring); cut > 0 {
		marker = []byte(Marker(cut))
	}
	return bytes.Join([][]byte{b.head, marker, b.ring[b.oldest:], b.ring[:b.oldest]}, nil)
}

func (b *Buffer) String() string { return string(b.Bytes()) }

// Reset empties the buffer and keeps its memory.
func (b *Buffer) Reset() {
	*b = Buffer{Limit: b.Limit, head: b.head[:0], ring: b.ring[:0]}
}

// Lines is a writer that hands on whole lines, however they were split into
// writes. A line over the limit arrives with its middle cut.
type Lines struct {
	each    func(line []byte)
	partial Buffer
}

// NewLines calls each with every line, less its LF. The slice is only valid during the call.
func NewLines(limit int, each func(line []byte)) *Lines {
	return &Lines{each: each, partial: Buffer{Limit: limit / 2}}
}

// Write never fails.
func (l *Lines) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 {
			_, _ = l.partial.Write(rest)
			break
		}
		if l.partial.Len() == 0 && end <= 2*l.partial.Limit {
			l.each(rest[:end])
		} else {
			_, _ = l.partial.Write(rest[:end])
			l.Flush()
		}
		rest = rest[end+1:]
	}
	return len(p), nil
}

// Flush hands on a last line that has no LF.
func (l *Lines) Flush() {
	if l.partial.Len() > 0 {
		l.each(l.partial.Bytes())
		l.partial.Reset()
	}
}
