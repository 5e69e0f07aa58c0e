package redact

import (
	"strings"

	"fixloop/internal/base/lazy"
)

var timestamp = lazy.Compile(`^\d{4}-\d\d-\d\dT`)

// Parameters returns, as NAME=value, the secrets among a test's parameters, which are written as in a call.
// They will be hidden in a whole run, so a value that may be ordinary data does not count. Each is given once.
func (v *Values) Parameters(text string) (secrets []string) {
	for _, s := range v.findPlain("", text) {
		value := strings.Trim(literal().FindString(text[s.start:s.end]), `"'`)
		isSure := surelySecret().MatchString(v.secretName(s.name))
		isSecret := unlikeWords().MatchString(value) || isSure && madeUp().MatchString(value)
		if isSecret && !timestamp().MatchString(value) && !v.parameters[value] && len(v.parameters) < mostLearnt {
			v.parameters[value] = true
			secrets = append(secrets, s.name+"="+value)
		}
	}
	return secrets
}
