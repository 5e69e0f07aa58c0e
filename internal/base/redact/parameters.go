package redact

import (
	"strings"

	"fixloop/internal/base/lazy"
)

var timestamp = lazy.Compile(`^\d{4}-\d\d-\d\dT`)

// Parameters returns, as NAME=value, the secrets among a test's parameters, which are written as in a call.
// Those to hide in a whole run are given once. A value that other text may hold as ordinary data,
// or one too many to seek everywhere, is for LearnInName.
func (v *Values) Parameters(text string) (everywhere, inName []string) {
	for _, s := range v.findPlain("", text) {
		value := strings.Trim(literal().FindString(text[s.start:s.end]), `"'`)
		isSure := surelySecret().MatchString(v.secretName(s.name))
		isCredential := (unlikeWords().MatchString(value) || isSure && madeUp().MatchString(value)) && !timestamp().MatchString(value)
		switch {
		case v.parameters[value]:
		case isCredential && len(v.parameters) < mostLearnt:
			v.parameters[value] = true
			everywhere = append(everywhere, s.name+"="+value)
		case isCredential || isSure && len(value) >= shortestSecret && !isSample(value):
			inName = append(inName, s.name+"="+value)
		}
	}
	return everywhere, inName
}

// LearnInName hides the value of a NAME=value where it stands in this part of a test's name.
func (r *Redactor) LearnInName(part, variable string) {
	name, value, _ := strings.Cut(variable, "=")
	for _, spelling := range []string{value, pytestID(value)} {
		for at := range occurrences(part, spelling) {
			r.secrets.add(secret{value: part, name: name, before: at, after: len(part) - at - len(spelling)})
		}
	}
}
