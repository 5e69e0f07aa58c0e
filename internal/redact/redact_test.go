package redact

import (
	"strings"
	"testing"
	"testing/fstest"

	"fixloop/internal/clip"
)

func TestIsSecretName(t *testing.T) {
	for _, name := range strings.Fields("API_TOKEN SECRET_KEY_BASE db_password PGPASSWORD MYSQL_PWD npm_config__authToken KEY STRIPE_KEY2") {
		if !IsSecretName(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range strings.Fields("KEYBOARD SSH_KEY_PATH TOKEN_FILE MONKEY PWD OLDPWD TOKENIZER _") {
		if IsSecretName(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestText(t *testing.T) {
	r := New([]string{
		"DB_PASSWORD=postgres", `API_KEY=a"b c&d-123`, "SHORT_KEY=abc", "TLS_KEY=-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----",
		"DATABASE_URL=db://app:s3cr3t-x@host/db", "A_TOKEN=abcdefgh", "B_TOKEN=efghijkl",
	}, fstest.MapFS{"internal/postgres/db.go": {}})
	for text, want := range map[string]string{
		"user postgres, abc":                           "user [redacted DB_PASSWORD], abc",
		"at /home/me/shop/internal/postgres/db.go:3":   "at /home/me/shop/internal/postgres/db.go:3",
		"ok example.com/shop/internal/postgres.":       "ok example.com/shop/internal/postgres.",
		"GET /login/postgres":                          "GET /login/[redacted DB_PASSWORD]",
		`"a\"b c&d-123" a%22b+c%26d-123`:               `"[redacted API_KEY]" [redacted API_KEY]`,
		"    MIIEvQIBADANBgkqhkiG9w0B\n":               "    [redacted TLS_KEY]\n",
		"password s3cr3t-x":                            "password [redacted DATABASE_URL]",
		"redis://:p@ss@host http://host:80?to=a@b.org": "redis://:[redacted URL password]@host http://host:80?to=a@b.org",
		"abcdefghijkl!":                                "[redacted A_TOKEN]!",
		"x abcde" + clip.Marker(9) + "hijkl y":         "x [redacted A_TOKEN]" + clip.Marker(9) + "[redacted B_TOKEN] y",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got, want := r.Source(`postgres.Open("postgres", "postgres://h")`), `postgres.Open("[redacted DB_PASSWORD]", "postgres://h")`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
