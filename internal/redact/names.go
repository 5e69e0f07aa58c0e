package redact

import (
	"slices"
	"strings"

	"fixloop/internal/lazy"
)

var (
	secretWords = []string{"TOKEN", "PASSWORD", "PASSWD", "PASS", "PASSPHRASE", "PWD", "KEY", "APIKEY", "SECRET", "PGPASSWORD"}
	// A name that ends in one of these holds a fact about a secret, not the secret.
	aboutWords = []string{
		"PATH", "FILE", "DIR", "URL", "URI", "ENDPOINT", "NAME", "TYPE", "LENGTH", "TTL", "HEADER",
		"EXPIRES", "EXPIRY", "EXPIRATION", "LIFETIME", "TIMEOUT", "PREFIX", "SUBJECT", "ALGORITHM",
	}

	nameSegment = lazy.Compile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// IsSecretName reports whether an environment variable is named as a token,
// password, key or secret.
func IsSecretName(name string) bool {
	segments := nameSegment.FindAllString(strings.Replace(name, "EXPIRES_IN", "EXPIRES", 1), -1)
	for i, segment := range segments {
		segments[i] = strings.ToUpper(segment)
	}
	if len(segments) == 0 || name == "PWD" || slices.Contains(aboutWords, segments[len(segments)-1]) {
		return false
	}
	return slices.ContainsFunc(segments, func(segment string) bool { return slices.Contains(secretWords, segment) })
}
