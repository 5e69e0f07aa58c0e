package redact

import (
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"fixloop/internal/base/envfile"
	"fixloop/internal/base/lazy"
)

// Shorter values would match ordinary text.
const shortestSecret = 6

var (
	// reference stands for a value that is given elsewhere.
	reference = lazy.Compile(`^(?:\$[A-Z_][A-Z_\d]*|\$?\{\{?[\w. ]+\}?\}|%[sv])$`)
	// filePath tells a path from base64, which may start with a slash too, but has capitals and no dot.
	filePath = lazy.Compile(`^(?:~|\.\.?|[A-Za-z]:)[/\\][\w./\\ -]+$|^(?:/[a-z\d]+){2,}$|^/[\w./-]*/[\w.-]*[._-][\w./-]*$|` +
		`^[\w./\\-]+\.(?:json|pem|key|crt|p8|p12|pfx|jks|pub|txt|ya?ml|toml|ini)$`)
	onOrOff   = lazy.Compile(`(?i)^(?:enabled|disabled|required|optional|undefined)$`)
	fieldName = lazy.Compile(`^[a-z]{1,15}(?:(?:[_.:,/-]|[A-Z])[a-z]{1,15})*(?:[_.:-]v?\d{1,2})?$`)

	// A random value is one long run, in which letters and digits change places again and again.
	random    = lazy.Compile(`^[\w+-][\w+/-]{11,}=*$|^eyJ[\w.-]+$`)
	randomMix = lazy.Compile(`\d[A-Za-z]+\d+[A-Za-z]+\d`)

	// field is a part of a connection string, a query, a list of flags or a JSON object.
	field = lazy.Compile(`([\w.-]+)(?:=|"\s*:\s*)(?:"((?:\\.|[^"\\])*)"|'([^']*)'|\{([^{}"]*)\}|(?:Bearer |Basic )?([^\s;&,"'{\[]+))`)
	// separatedField runs up to a semicolon, as in ADO.NET and ODBC, whatever else it holds.
	separatedField = lazy.Compile(`(?:^|;) *([\w ]+?) *= *([^;"'{][^;]*)`)
	// bareLogin is a login with no scheme, as the drivers of MySQL and Oracle take it.
	bareLogin = lazy.Compile(`^(?:jdbc:oracle:\w+:)?([\w.-]+)[:/]([^\s/]\S*)@[\w(/]`)
	// slashedPassword makes a URL invalid, but some drivers take it. A port and a path start with digits instead.
	slashedPassword = lazy.Compile(`^[\w+:]+://[\w.-]*:(\d*[^\d\s/@][^\s/@]*/[^\s@]*)@\w`)
	connectionName  = lazy.Compile(`DSN|CONN|DATABASE|(?:^|_)DB|SQL|JDBC`)
	// loneUser is a token in the place of a URL's user, as Sentry and GitHub take it.
	loneUser = lazy.Compile(`://([\w.-]+):?@`)
	// generated is a part of a URL that is no word, and so may be a token.
	generated  = lazy.Compile(`^[\w-]*(?:\d|[a-z][A-Z]|[A-Z]{2})[\w-]*$`)
	withScheme = lazy.Compile(`^(?:Bearer|Basic) +(\S+)$`)
	list       = lazy.Compile(`^[^\s{]+(?:, [^\s{]+)*$`)
)

// LearnVariable hides the secrets, if any, in a NAME=value.
func (r *Redactor) LearnVariable(variable string) {
	name, value, _ := strings.Cut(variable, "=")
	for _, secret := range secretsIn(name, value) {
		r.Learn(name, secret)
	}
}

// LearnEnvFiles hides the secrets that tests may load from a folder's .env files.
func (r *Redactor) LearnEnvFiles(folder fs.FS) {
	for _, variable := range slices.Concat(envfile.Of(folder)...) {
		if !isSample(variable.Value) {
			r.LearnVariable(variable.Name + "=" + variable.Value)
		}
	}
}

// HoldsSecret reports whether a NAME=value must not be shown.
func HoldsSecret(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	return len(secretsIn(name, value)) > 0 || len(urlPasswords(value)) > 0
}

// secretsIn returns a variable's value if that is a secret, and each part of it that is one.
func secretsIn(name, value string) []string {
	if len(value) < shortestSecret || isPackageField(name) {
		return nil
	}
	name = words(name)
	var secrets []string
	if isSecret(name, value) {
		secrets = append(items(value), value)
	}
	if found := withScheme().FindStringSubmatch(value); found != nil && !isPlain(found[1]) {
		secrets = append(secrets, found[1])
	}
	parts := slices.Concat(secretFields(value), loginSecrets(name, value), webhookSecrets(name, value))
	secrets = append(secrets, slices.DeleteFunc(parts, isSample)...)
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortestSecret })
}

// isSample knows what templates put where a password goes. A marker would only say the same word.
func isSample(value string) bool { return value == "password" || value == "secret" }

// isSecret takes a name as words gives it.
func isSecret(name, value string) bool {
	if !namesSecret(name) {
		return nearSecret().MatchString(name) && !strings.HasSuffix(name, "_ID") && random().MatchString(value) && randomMix().MatchString(value)
	}
	isSetting := reference().MatchString(value) || filePath().MatchString(value) || onOrOff().MatchString(value) ||
		lookupKey().MatchString(name) && fieldName().MatchString(value) || quantity().MatchString(name) && isNumber(value)
	return !isSetting
}

// items splits "key1,key2" and "user:password", since a test uses one part at a time.
func items(value string) []string {
	if !list().MatchString(value) || strings.Contains(value, "://") {
		return nil
	}
	var parts []string
	for _, item := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ';' || r == ' ' }) {
		_, password, _ := strings.Cut(item, ":")
		parts = append(parts, item, password)
	}
	return parts
}

func secretFields(value string) []string {
	if !strings.ContainsAny(value, `="`) {
		return nil
	}
	fields := field().FindAllStringSubmatch(value, -1)
	if strings.Contains(value, ";") {
		fields = append(fields, separatedField().FindAllStringSubmatch(value, -1)...)
	}
	var secrets []string
	for _, found := range fields {
		name := words(found[1])
		text := strings.Join(found[2:], "") // at most one is not empty
		if name == "PWD" {                  // a password here, and no folder
			name = "PASSWORD"
		}
		if len(text) >= shortestSecret && isSecret(name, text) {
			secrets = append(secrets, text, strings.TrimPrefix(text, "Bearer "), decoded(text), strings.ReplaceAll(text, `\n`, "\n"))
		}
	}
	return secrets
}

// loginSecrets leaves out a password that is also the user or the scheme, as in postgres://postgres:postgres@db.
func loginSecrets(name, value string) []string {
	if !strings.Contains(value, "@") {
		return nil
	}
	var secrets []string
	for _, found := range urlPasswords(value) {
		password := value[found.start:found.end]
		if !isPlain(password) || !strings.Contains(value[:found.start], password) {
			secrets = append(secrets, password, decoded(password))
		}
	}
	if found := bareLogin().FindStringSubmatch(value); found != nil && found[1] != found[2] && connectionName().MatchString(name) {
		secrets = append(secrets, found[2])
	}
	if found := slashedPassword().FindStringSubmatch(value); found != nil {
		secrets = append(secrets, found[1])
	}
	if found := loneUser().FindStringSubmatch(value); found != nil {
		const shortestToken = 12
		isSentry := strings.HasPrefix(value, "http") && strings.HasSuffix(name, "DSN")
		if isSentry || len(found[1]) >= shortestToken && generated().MatchString(found[1]) {
			secrets = append(secrets, found[1])
		}
	}
	return secrets
}

// webhookSecrets returns a webhook's URL and the tokens in it. One without a token is an ordinary address.
func webhookSecrets(name, value string) []string {
	if !strings.HasPrefix(value, "http") || !strings.Contains(name+strings.ToUpper(value), "HOOK") {
		return nil
	}
	address, err := url.Parse(value)
	if err != nil || !strings.Contains(name+strings.ToUpper(address.Host), "HOOK") && !strings.Contains(address.Path, "/api/webhooks/") {
		return nil
	}
	const shortestToken = 8
	var secrets []string
	for _, part := range strings.FieldsFunc(address.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&=@", r) }) {
		if len(part) >= shortestToken && generated().MatchString(part) {
			secrets = append(secrets, part, value)
		}
	}
	return secrets
}

func decoded(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
