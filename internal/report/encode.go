package report

import (
	"bytes"
	"encoding/json"
	"io"
)

// NewEncoder returns a JSON encoder that leaves "<" and "&" as they are, since the reader is no browser.
func NewEncoder(w io.Writer, indent string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder
}

// Encode writes a report as one line of JSON. It encodes one failure at a time,
// since a single buffer for thousands would be most of fixloop's memory.
func Encode(w io.Writer, r *Report) error {
	failures := r.Listed()
	frame := *r
	frame.Failures = make([]Failure, min(failures.Len, 1))
	var buffer bytes.Buffer
	encoder := NewEncoder(&buffer, "")
	if err := encoder.Encode(&frame); err != nil {
		return err
	}
	// Quotes inside strings are escaped, so this can only be the stand-in for the failures.
	head, tail, _ := bytes.Cut(bytes.Clone(buffer.Bytes()), []byte(`{"id":"","kind":""}`))
	for _, failure := range failures.All() {
		buffer.Reset()
		buffer.Write(head)
		if err := encoder.Encode(&failure); err != nil {
			return err
		}
		if _, err := w.Write(bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))); err != nil {
			return err
		}
		head = []byte(",")
	}
	if failures.Len == 0 {
		tail = head
	}
	_, err := w.Write(tail)
	return err
}
