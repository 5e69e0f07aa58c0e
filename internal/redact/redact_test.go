package redact

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"fixloop/internal/clip"
)

func TestIsSecretName(t *testing.T) {
	for _, name := range strings.Fields("API_TOKEN SECRET_KEY_BASE db_password PGPASSWORD MYSQL_PWD npm_config__authToken KEY STRIPE_KEY2 STRIPE_KEY_IN") {
		if !IsSecretName(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range strings.Fields("KEYBOARD SSH_KEY_PATH TOKEN_FILE MONKEY PWD OLDPWD TOKENIZER _ TOKEN_EXPIRES_IN S3_KEY_PREFIX") {
		if IsSecretName(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestText(t *testing.T) {
	r := New([]string{
		"DB_PASSWORD=postgres", `API_KEY=a"b c&d-123`, "SHORT_KEY=abc", "TLS_KEY=-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----",
		"DATABASE_URL=db://app:s3cr3t-x@host/db", "A_TOKEN=abcdefgh", "B_TOKEN=efghijkl",
		"C_TOKEN=tok_0123456789_ABCDEFGHIJKLMN", "E_PASSWORD=rabbitmq123", `D_PASSWORD=hun"te'r\2`, "F_PASSWORD=P@ss w/rd!",
	}, fstest.MapFS{"internal/postgres/db.go": {}})
	for text, want := range map[string]string{
		"user postgres, abc":                               "user [redacted DB_PASSWORD], abc",
		"at /home/me/shop/internal/postgres/db.go:3":       "at /home/me/shop/internal/postgres/db.go:3",
		"ok example.com/shop/internal/postgres.":           "ok example.com/shop/internal/postgres.",
		"GET /login/postgres":                              "GET /login/[redacted DB_PASSWORD]",
		`"a\"b c&d-123" a%22b+c%26d-123`:                   `"[redacted API_KEY]" [redacted API_KEY]`,
		"    MIIEvQIBADANBgkqhkiG9w0B\n":                   "    [redacted TLS_KEY]\n",
		"password s3cr3t-x":                                "password [redacted DATABASE_URL]",
		"redis://:p@ss@host http://host:80?to=a@b.org":     "redis://:[redacted URL password]@host http://host:80?to=a@b.org",
		"'tok_0123456789…' 'tok_01234567...BCDEFGHIJKLMN'": "'[redacted C_TOKEN]…' '[redacted C_TOKEN]...[redacted C_TOKEN]'",
		"rabbitmq... tok_0123456789_X…":                    "rabbitmq... tok_0123456789_X…",
		"`hun\"te'r\\\\2` 'hun\"te\\'r\\\\2'":              "`[redacted D_PASSWORD]` '[redacted D_PASSWORD]'",
		"P%40ss%20w%2Frd! P%40ss%20w/rd%21":                "[redacted F_PASSWORD] [redacted F_PASSWORD]",
		"abcdefghijkl!":                                    "[redacted A_TOKEN]!",
		"x abcde" + clip.Marker(9) + "hijkl y":             "x [redacted A_TOKEN]" + clip.Marker(9) + "[redacted B_TOKEN] y",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got, want := r.Source(`postgres.Open("postgres", "postgres://h")`), `postgres.Open("[redacted DB_PASSWORD]", "postgres://h")`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEnvFiles(t *testing.T) {
	r := New(nil, nil)
	r.LearnEnvFiles(fstest.MapFS{
		".env": {Data: []byte("\uFEFFA_KEY=pa$WORD-1\r\nan odd line\r\nexport B_KEY = 'two # 2' # note\r\nC_KEY=three-3 # note\r\n" +
			"# D_KEY=four-4\r\nEMPTY_KEY=\r\nHOST=db.local\r\nDB_PASSWORD=password\r\nE_KEY=abcdefghijklmnopq")},
		".env.test":    {Data: []byte("F_KEY=\"MIIEvQIBADANBgkq\\nhkiG9w0BAQEFAASC\"\nG_KEY=\"first-line-of-it\nsecond-line-of-it\"\n")},
		".env.testing": {Data: []byte("J_KEY=`tick-1`\nK_KEY=hash-1#old\nL_KEY: colon-1\nSORT_KEY=created_at\nTOKEN_AGE=3600000\nM_KEY=${A_KEY}\n")},
		".env.local":   {Data: []byte("H_KEY=in-a-pipe-1"), Mode: fs.ModeNamedPipe},
		".env.example": {Data: []byte("I_KEY=your-key-1")},
	})
	for value, name := range map[string]string{
		"pa$WORD-1": "A_KEY", "two # 2": "B_KEY", "three-3": "C_KEY", "abcdefghijklmnopq": "E_KEY",
		"hkiG9w0BAQEFAASC": "F_KEY", "second-line-of-it": "G_KEY",
		"tick-1": "J_KEY", "hash-1": "K_KEY", "hash-1#old": "K_KEY", "colon-1": "L_KEY",
	} {
		if got := r.Text("<" + value + ">"); got != "<[redacted "+name+"]>" {
			t.Errorf("%s gives %s", name, got)
		}
	}
	const harmless = "four-4 HOST=db.local password in-a-pipe-1 your-key-1 created_at 3600000 ${A_KEY}"
	if got := r.Text(harmless); got != harmless {
		t.Errorf("got %s", got)
	}
}
