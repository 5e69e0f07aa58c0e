package redact

import (
	"strings"

	"fixloop/internal/base/lazy"
)

// The patterns read a name as its words in capitals, joined by underscores.
var (
	// These words mean a secret wherever they stand, also at the end of another, as in DBPASSWORD.
	secretWord = lazy.Compile(`(?:PASSWORD|PASSWD|PASSPHRASE|PASSCODE|PASS|PWD|SECRET|TOKEN|KEY|CREDENTIAL|CRED|MNEMONIC)S?(?:_|$)|` +
		`(?:^|_)(?:PW|PAT|PSK|PSW|PSWD|PASSW|(?:PASSWORD|SECRET|TOKEN|KEY)(?:HASH|VALUE|BASE|DATA))(?:_|$)`)
	// These mean one only at the end: BASIC_AUTH is a secret, and AUTH_PROVIDER is not.
	secretEnding = lazy.Compile(`(?:PW|AUTH|AUTHORI[SZ]ATION|BEARER|JWT|SALT|PEPPER|COOKIE|(?:^|_)(?:PIN|T?OTP|HMAC|SIG|SIGNATURE|SESSION_?ID))` +
		`(?:_(?:HEADER|CONFIG|JSON|STRING|VALUE|CODE|SEED|B|BASE|PROD|PRODUCTION|STAGING|DEV|TEST|CI))*$|(?:SEED|RECOVERY)_PHRASE$`)
	// lookAlike has a secret's word in it by chance.
	lookAlike = lazy.Compile(`(?:^|_)(?:(?:MON|DON|TUR|TURN|HOT|HOC|JOC|WHIS)KEYS?|(?:BY|COM|ASK|SUR|LOW|HIGH|MULTI)PASS|SACRED|XDG_SESSION|TERM_SESSION)(?:_|$)|^(?:OLD)?PWD$`)
	// A name with such an ending holds a fact about a secret, not the secret.
	aboutSecret = lazy.Compile(`_(?:PATH|FILE|FILENAME|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|NAME|USER|USERNAME|TYPE|PREFIX|SUBJECT|ISSUER|AUDIENCE|SCOPE|` +
		`ALGORITHM|METHOD|MODE|FORMAT|PROVIDER|BACKEND|DRIVER|HELPER|STORE|REGION|VERSION|ENABLED|REQUIRED|` +
		`LENGTH|SIZE|LIMIT|COUNT|TTL|AGE|EXPIRES|EXPIRES_IN|EXPIRY|EXPIRATION|LIFETIME|TIMEOUT|MS|SECONDS|MINUTES|HOURS|DAYS)$|(?:TOKEN|KEY)_HEADER$`)

	// nearSecret is a name that may or may not be a secret's, so that the value has to tell.
	nearSecret = lazy.Compile(`PASSWORD|SECRET|KEYSTORE|HOOK|PAT$|ACCESS_CODE|(?:^|_)(?:O?AUTH|JWT|TOKEN|SESSION|COOKIE|SALT|SAS|DSN|CONN|CONNECTION)(?:_|$)`)
	// lookupKey is a key to data, and no key to a door, unless its value says otherwise.
	lookupKey = lazy.Compile(`(?:^|_)(?:SORT|ORDER|GROUP|PARTITION|RANGE|HASH|SHARD|INDEX|PRIMARY|FOREIGN|UNIQUE|ID|ROW|LOOKUP|CACHE|ROUTING|` +
		`QUEUE|OBJECT|STORAGE|PROJECT|ISSUE|LOCALE|TRANSLATION|IDEMPOTENCY|DEDUPE?)_?KEYS?$`)
	quantity = lazy.Compile(`(?:^|_)(?:MAX|MIN|NUM)_|TOKENS$`)
)

// namesSecret reports whether a variable is named as a token, password, key, credential or secret.
func namesSecret(words string) bool {
	words = lookAlike().ReplaceAllString(words, "_X_")
	return (secretWord().MatchString(words) || secretEnding().MatchString(words)) && !aboutSecret().MatchString(words)
}

// isPackageField knows the variables that Yarn 1 makes of all that is in package.json.
func isPackageField(name string) bool { return strings.HasPrefix(name, "npm_package_") }

// words turns "db.accessToken2" into "DB_ACCESS_TOKEN".
func words(name string) string {
	var spelled []byte
	for i := range len(name) {
		if !isLetter(name[i]) {
			continue
		}
		startsWord := i > 0 && (!isLetter(name[i-1]) || isLower(name[i-1]) && !isLower(name[i]))
		if startsWord && len(spelled) > 0 {
			spelled = append(spelled, '_')
		}
		spelled = append(spelled, name[i])
	}
	return strings.ToUpper(string(spelled))
}

func isLower(b byte) bool  { return b >= 'a' && b <= 'z' }
func isLetter(b byte) bool { return isLower(b) || b >= 'A' && b <= 'Z' }
func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
