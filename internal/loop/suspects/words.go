package suspects

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
)

// stemSize is how much of a word is compared, so that "parses" meets "parser".
const stemSize = 5

// A text of more than fewWords shares some by chance, and is marked down by this power of its length.
const fewWords, lengthPenalty = 8, 0.3

// mostTestsRead is how many failing tests give the words of their source.
const mostTestsRead = 8

// word matches a part of an identifier, in any style.
var word = lazy.Compile(`[A-Z]?[a-z]{2,}|[A-Z]{3,}`)

type words map[string]bool

func wordsOf(texts ...string) words {
	found := words{}
	for _, text := range texts {
		for _, w := range word().FindAllString(text, -1) {
			w = strings.TrimSuffix(strings.ToLower(w), "s")
			found[w[:min(len(w), stemSize)]] = true
		}
	}
	delete(found, "test")
	return found
}

// account holds the words of the failures, which tend to say what is broken.
type account struct {
	// paths has those of the tests' files. subjects adds the tests' names, and all adds their messages and source.
	paths, subjects, all words
	// titles has those of the tests' names alone.
	titles words
}

func (r *ranking) account() account {
	var paths, names, rest []string
	for i, failure := range r.Failures {
		paths = append(paths, withoutExtension(failure.Suite))
		names = append(names, failure.Test)
		rest = append(rest, failure.Message, failure.Expected, failure.Actual)
		if place, found := r.placeInTest(failure); found && i < mostTestsRead {
			paths = append(paths, withoutExtension(path.Base(place.File)))
			rest = append(rest, r.code.testAround(place)...)
		}
	}
	subjects := slices.Concat(names, paths)
	return account{
		paths: wordsOf(paths...), subjects: wordsOf(subjects...), all: wordsOf(append(rest, subjects...)...),
		titles: wordsOf(names...),
	}
}

// placeInTest returns the outermost place of a failure, if that is no code under test.
func (r *ranking) placeInTest(failure report.Failure) (place report.Place, found bool) {
	place = failure.Place
	if len(failure.Trace) > 0 {
		place = failure.Trace[len(failure.Trace)-1].Place
	}
	_, isCode := r.code.functionAt(place)
	return place, place.File != "" && !isCode
}

// addLikeness compares the candidates with the failures.
func (r *ranking) addLikeness() {
	var texts, names []words
	for _, c := range r.candidates {
		file := withoutExtension(c.file)
		texts = append(texts, wordsOf(file, strings.Join(r.code.text(c.file, c.function), " ")))
		names = append(names, wordsOf(file, c.function.owner, c.function.name, c.function.table))
	}
	byText := likeness(r.told.all, texts)
	byName := likeness(r.told.subjects, names)
	byTitle := likeness(r.told.titles, texts)
	for i, c := range r.candidates {
		c.byText, c.byName, c.byTitle = byText[i], byName[i], byTitle[i]
	}
}

// namesake returns the file of code whose path is most like those of the failing tests, if one stands out.
func (r *ranking) namesake() (file string, found bool) {
	paths := make([]words, len(r.CodeFiles))
	for i, file := range r.CodeFiles {
		paths[i] = wordsOf(withoutExtension(file))
	}
	scores := likeness(r.told.paths, paths)
	best := 0.0
	for i, score := range scores {
		if score >= best {
			file, found, best = r.CodeFiles[i], score > best, score
		}
	}
	return file, found
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// likeness says for each text, from 0 to 1, how much it shares with the query. Rare words count most.
func likeness(query words, texts []words) []float64 {
	scores := make([]float64, len(texts))
	for _, w := range slices.Sorted(maps.Keys(query)) {
		var holders []int
		for i, text := range texts {
			if text[w] {
				holders = append(holders, i)
			}
		}
		for _, i := range holders {
			rarity := math.Log(float64(len(texts)) / float64(len(holders)))
			scores[i] += rarity / math.Pow(max(float64(len(texts[i]))/fewWords, 1), lengthPenalty)
		}
	}
	// It takes at least as much as a word of its own to count in full.
	best := math.Log(float64(max(len(texts), 2)))
	for _, score := range scores {
		best = max(best, score)
	}
	for i := range scores {
		scores[i] /= best
	}
	return scores
}
