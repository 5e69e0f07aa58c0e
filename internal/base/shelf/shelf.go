// Package shelf keeps a long list in a temporary file, so that it takes little memory.
package shelf

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"fmt"
	"os"
)

// pendingSize is how many bytes are written at a time.
const pendingSize = 256 << 10

// Shelf is a list whose first items stay in memory as they are. The others come back as copies
// by the rules of encoding/gob, so an empty list or a pointer to zero is nil in them.
// Where no file can be written, their bytes stay in memory. It is not safe for concurrent use.
type Shelf[T any] struct {
	inMemory int
	first    []T
	rest     []span

	// The encoded items are the bytes written to the file, and then those pending.
	file       *os.File
	written    int
	pending    bytes.Buffer
	unwritable bool

	encoder *gob.Encoder
	decoder *gob.Decoder
	wanted  bytes.Reader
	scratch []byte
}

type span struct{ start, end int }

// New returns an empty Shelf that holds up to inMemory items as they are.
func New[T any](inMemory int) *Shelf[T] { return &Shelf[T]{inMemory: inMemory} }

// Len returns the number of items.
func (s *Shelf[T]) Len() int { return len(s.first) + len(s.rest) }

// Add appends an item.
func (s *Shelf[T]) Add(item T) {
	if len(s.first) < s.inMemory {
		s.first = append(s.first, item)
	} else {
		s.rest = append(s.rest, s.write(item))
	}
}

// Set replaces an item.
func (s *Shelf[T]) Set(i int, item T) {
	if i < len(s.first) {
		s.first[i] = item
	} else {
		s.rest[i-len(s.first)] = s.write(item)
	}
}

// At returns an item.
func (s *Shelf[T]) At(i int) T {
	if i < len(s.first) {
		return s.first[i]
	}
	return s.read(s.rest[i-len(s.first)])
}

func (s *Shelf[T]) write(item T) span {
	if s.encoder == nil {
		// A stream's first value brings the types. Once the decoder has those, it takes the others in any order.
		s.encoder = gob.NewEncoder(&s.pending)
		s.decoder = gob.NewDecoder(&s.wanted)
		s.read(s.write(item))
	}
	start := s.written + s.pending.Len()
	must(s.encoder.Encode(&item))
	end := s.written + s.pending.Len()
	if s.pending.Len() >= pendingSize && !s.unwritable {
		s.unwritable = s.flush() != nil
	}
	return span{start, end}
}

func (s *Shelf[T]) flush() (err error) {
	if s.file == nil {
		if s.file, err = namelessFile(); err != nil {
			return err
		}
	}
	if _, err := s.file.Write(s.pending.Bytes()); err != nil {
		return err
	}
	s.written += s.pending.Len()
	s.pending.Reset()
	return nil
}

func (s *Shelf[T]) read(at span) (item T) {
	if at.start >= s.written {
		s.wanted.Reset(s.pending.Bytes()[at.start-s.written : at.end-s.written])
	} else {
		s.scratch = append(s.scratch[:0], make([]byte, at.end-at.start)...)
		_, err := s.file.ReadAt(s.scratch, int64(at.start))
		must(err)
		s.wanted.Reset(s.scratch)
	}
	must(s.decoder.Decode(&item))
	return item
}

// namelessFile is gone when it is collected or the process ends, however that happens.
// Windows removes an open file only if it was opened through a Root.
func namelessFile() (*os.File, error) {
	folder, err := os.OpenRoot(os.TempDir())
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	name := "fixloop-" + rand.Text()
	file, err := folder.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return file, folder.Remove(name)
}

// must is for what only a failing disk or a type that gob refuses can cause. No item may go missing quietly.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("a list in a temporary file: %w", err))
	}
}
