// Package lazy holds regular expressions that are compiled on first use. There
// are hundreds, and compiling all would add about 10 ms to every start.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp has those methods of regexp.Regexp that fixloop uses.
type Regexp struct{ compiled func() *regexp.Regexp }

// Compile is regexp.MustCompile, put off.
func Compile(pattern string) *Regexp {
	r := &Regexp{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	if testing.Testing() {
		r.compiled() // a bad pattern must not wait for a user to find it
	}
	return r
}

// FindAllString is as in regexp.
func (r *Regexp) FindAllString(s string, n int) []string {
	return r.compiled().FindAllString(s, n)
}

// FindAllStringIndex is as in regexp.
func (r *Regexp) FindAllStringIndex(s string, n int) [][]int {
	return r.compiled().FindAllStringIndex(s, n)
}

// FindAllStringSubmatch is as in regexp.
func (r *Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r.compiled().FindAllStringSubmatch(s, n)
}

// FindAllStringSubmatchIndex is as in regexp.
func (r *Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return r.compiled().FindAllStringSubmatchIndex(s, n)
}

// FindIndex is as in regexp.
func (r *Regexp) FindIndex(b []byte) []int {
	return r.compiled().FindIndex(b)
}

// FindString is as in regexp.
func (r *Regexp) FindString(s string) string {
	return r.compiled().FindString(s)
}

// FindStringIndex is as in regexp.
func (r *Regexp) FindStringIndex(s string) []int {
	return r.compiled().FindStringIndex(s)
}

// FindStringSubmatch is as in regexp.
func (r *Regexp) FindStringSubmatch(s string) []string {
	return r.compiled().FindStringSubmatch(s)
}

// FindStringSubmatchIndex is as in regexp.
func (r *Regexp) FindStringSubmatchIndex(s string) []int {
	return r.compiled().FindStringSubmatchIndex(s)
}

// FindSubmatch is as in regexp.
func (r *Regexp) FindSubmatch(b []byte) [][]byte {
	return r.compiled().FindSubmatch(b)
}

// Match is as in regexp.
func (r *Regexp) Match(b []byte) bool {
	return r.compiled().Match(b)
}

// MatchString is as in regexp.
func (r *Regexp) MatchString(s string) bool {
	return r.compiled().MatchString(s)
}

// ReplaceAll is as in regexp.
func (r *Regexp) ReplaceAll(b, template []byte) []byte {
	return r.compiled().ReplaceAll(b, template)
}

// ReplaceAllString is as in regexp.
func (r *Regexp) ReplaceAllString(s, template string) string {
	return r.compiled().ReplaceAllString(s, template)
}

// ReplaceAllStringFunc is as in regexp.
func (r *Regexp) ReplaceAllStringFunc(s string, f func(string) string) string {
	return r.compiled().ReplaceAllStringFunc(s, f)
}

// Split is as in regexp.
func (r *Regexp) Split(s string, n int) []string {
	return r.compiled().Split(s, n)
}

// SubexpIndex is as in regexp.
func (r *Regexp) SubexpIndex(name string) int { return r.compiled().SubexpIndex(name) }

// SubexpNames is as in regexp.
func (r *Regexp) SubexpNames() []string { return r.compiled().SubexpNames() }
