package clip

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCutsKeepWholeCharactersAndSaySo(t *testing.T) {
	text := strings.Repeat("größe 日本語\n", 500)
	for limit := range 400 {
		for _, cut := range []string{Ends(text, limit), Tail(text, limit), Around(text, 3000, limit)} {
			if !utf8.ValidString(cut) || !strings.Contains(cut, MarkerEnd) || len(cut) > limit+70 {
				t.Fatalf("limit %d gives %q", limit, cut)
			}
		}
	}
}

func TestPairKeepsTheFirstDifference(t *testing.T) {
	same := strings.Repeat("x", 5000)
	if a, b := Pair(same+"tea"+same, same+"milk"+same, 100); !strings.Contains(a, "xteax") || !strings.Contains(b, "xmilkx") {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestColour(t *testing.T) {
	if got := Colour("\x1b[1;31mred\x1b[0m \x1b]8;;http://a\x1b\\link\x1b]8;;\a \x1b] open"); got != "red link \x1b] open" {
		t.Errorf("got %q", got)
	}
}

func TestBufferAndLinesIgnoreHowWritesAreSplit(t *testing.T) {
	const limit = 20
	ends := func(text string) string {
		if len(text) <= 2*limit {
			return text
		}
		return text[:limit] + Marker(len(text)-2*limit) + text[len(text)-limit:]
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := make([]byte, random.IntN(300))
		for i := range text {
			text[i] = "\nabcdefghijklmnopqrstuvwxyz0123456789"[random.IntN(37)]
		}
		var got, want []string
		buffer, lines := Buffer{Limit: limit}, NewLines(2*limit, func(line []byte) { got = append(got, string(line)) })
		for chunk := range slices.Chunk(text, 1+random.IntN(100)) {
			_, _ = buffer.Write(chunk)
			_, _ = lines.Write(chunk)
		}
		lines.Flush()
		for line := range strings.Lines(string(text)) {
			want = append(want, ends(strings.TrimSuffix(line, "\n")))
		}
		if buffer.String() != ends(string(text)) || !slices.Equal(got, want) {
			t.Fatalf("%q gives %q and %q", text, buffer.String(), got)
		}
	}
}
