package redact

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"fixloop/internal/base/clip"
)

func TestWhichNamesAreASecrets(t *testing.T) {
	for _, name := range strings.Fields(`API_TOKEN SECRET_KEY_BASE db_password PGPASSWORD MYSQL_PWD npm_config__authToken KEY STRIPE_KEY2
		STRIPE_KEY_IN GH_PAT NPM_AUTH API_KEYS DBPASSWORD GOOGLE_CREDENTIALS accessToken SECRETKEY DB_PW AWS_CREDS AUTHORIZATION
		HTTP_AUTHORIZATION AUTH_HEADER DOCKER_AUTH_CONFIG SSHPASS DBPASS DBPWD ROOTPW APITOKEN CLIENTSECRET APIKey REDISCLI_AUTH
		NEXUS_PSW ADMIN_PIN WIFI_PSK SESSION_COOKIE HASH_SALT SERVICE_JWT SEED_PHRASE PASSWORD_2 DB_PASSWORD_PROD spring.datasource.password
		TF_VAR_db_password ConnectionStrings__Password AWS_ACCESS_KEY_ID MONKEY_TOKEN BYPASS_SECRET SECRETS AUTH0_CLIENT_SECRET`) {
		if !HoldsSecret(name + "=correct-horse-1") {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range strings.Fields(`KEYBOARD SSH_KEY_PATH TOKEN_FILE MONKEY PWD OLDPWD TOKENIZER _ TOKEN_EXPIRES_IN S3_KEY_PREFIX
		SSH_AUTH_SOCK GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL XAUTHORITY TOKENIZERS_PARALLELISM npm_package_dependencies_jsonwebtoken PATH GOPATH
		npm_package_config_key GIT_ASKPASS VSCODE_GIT_ASKPASS_NODE PROXY_BYPASS COMPASS HOTKEY AUTH_PROVIDER AUTH0_DOMAIN KEYCLOAK_REALM
		PASSENGER_APP_ENV POSTGRES_HOST_AUTH_METHOD AWS_SHARED_CREDENTIALS_FILE PASSWORD_MIN_LENGTH XDG_SESSION_ID TERM_SESSION_ID PATTERN
		SECRETARY CREDIT_LIMIT TOKEN_HEADER PGPASSFILE COMPAT SPIN`) {
		if HoldsSecret(name + "=correct-horse-1") {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestSecretsInsideValues(t *testing.T) {
	const secret = "Zq1a8d7f6g5h"
	for _, variable := range []string{
		"API_KEYS=first-key-1,%s", "API_KEYS=first-key-1, %s", "NEXUS_CREDS=deploy:%s", "AUTHORIZATION=Bearer %s", "UPSTREAM=Bearer %s",
		"DB=Server=db;User Id=sa;Password=%s;", "ODBC=Driver={SQL Server};Uid=sa;PWD={%s}", "DB=Server=db; Password = %s",
		"AZURE=AccountName=shop;AccountKey=%s;EndpointSuffix=core", "PG=host=db password='%s' user=app",
		"JDBC_URL=jdbc:postgresql://db/app?user=app&password=%s&ssl=true", "API_URL=https://api.test/v1?api_key=%s",
		"MYSQL_DSN=app:%s@tcp(db:3306)/app", "ORACLE_CONN=scott/%s@db", "SENTRY_DSN=https://%s@o1.sentry.test/2",
		"SLACK_WEBHOOK_URL=https://slack.test/services/T0/B0/%s", "ALERTS=https://hooks.slack.test/services/T0/B0/%s",
		"OTEL_HEADERS=a=b,Authorization=Bearer %s", "JAVA_OPTS=-Xmx1g -Ddb.password=%s", `SERVICES={"db": {"user": "app", "password": "%s"}}`,
		`GOOGLE_CREDENTIALS={"type":"service_account","private_key":"%s"}`, "AWS_SECRET_ACCESS_KEY=%s",
		"NPM_AUTH_IDENT=%s", "BW_SESSION=%s", "GITHUBPAT=%s", "PASSWORD_USER=%s", "SLACK_WEBHOOK=%s", "SORT_KEY=%s", "PRIMARY_KEY=%s",
	} {
		variable = fmt.Sprintf(variable, secret)
		name, _, _ := strings.Cut(variable, "=")
		r := New([]string{variable}, nil)
		if got := r.Text("app sent " + secret + " as service_account"); got != "app sent [redacted "+name+"] as service_account" || !HoldsSecret(variable) {
			t.Errorf("%s: got %q, and HoldsSecret says %v", variable, got, HoldsSecret(variable))
		}
	}
	for _, variable := range []string{"AWS_SECRET=/JalrXUtnFEMI/K7MDENG/bPxRfiCY", "DB_PASSWORD=$ecret-1", "DB_PASSWORD=created_at", "DB=mysql://u:Zq1a/8d7f@h"} {
		if !HoldsSecret(variable) {
			t.Errorf("%s holds no secret", variable)
		}
	}
}

func TestSettingsAreNoSecrets(t *testing.T) {
	for _, variable := range []string{
		"GOOGLE_APPLICATION_CREDENTIALS=/home/Me/gcp/key.json", "GOOGLE_CREDENTIALS=service-account.json", "SSH_KEY=~/.ssh/id_rsa",
		"DB_PASSWORD=/run/secrets/db_password", `TLS_KEY=C:\certs\server`, "TLS_KEY=./certs/server", "SORT_KEY=created_at", "PARTITION_KEY=userId",
		"AUTH_PROVIDER=keycloak-oauth2-v2", "SESSION_DRIVER=memcached-cluster", "REGISTRY=http://host:4873/scope/a@1", "SSH_AUTH_SOCK=/tmp/ssh-a1b2c3/agent",
		"CACHE_KEY=deps-v2", "MAX_OUTPUT_TOKENS=128000", "AUTH=disabled", "API_KEY=${OTHER_KEY}", "WEBHOOK_URL=http://localhost:3000/webhook/stripe",
		"DATABASE_URL=postgres://app:${DB_PASSWORD}@db/app", "REMOTE=ssh://git@example.test/shop", "GOFLAGS=-mod=mod -tags=integration",
		"npm_package_scripts_test=mocha --key=fixture", "CONTACT=mailto:someone@example.test", "LS_COLORS=di=01;34:*.key=00;35:*.pem=00;35",
	} {
		if got := New([]string{variable}, nil).Text(variable); got != variable || HoldsSecret(variable) {
			t.Errorf("%s: got %q, and HoldsSecret says %v", variable, got, HoldsSecret(variable))
		}
	}
}

var placeholders = []string{"POSTGRES_PASSWORD=postgres", "DB_PASSWORD=password", "ROOT_PASSWORD=123456", "API_TOKEN=tok-7Qm2", "X_KEY=redacted"}

func TestPlainValuesAreWholeTokens(t *testing.T) {
	r := New(placeholders, nil)
	for text, want := range map[string]string{
		"postgresql_utils password_hash my_password 1234567 0.123456 123456.5 épassword": "",
		"postgres.go:3 db/postgres/pool.test.ts C:\\shop\\postgres\\db.py":               "",
		"[redacted password] [redacted URL password] [redacted DB_PASSWORD]":             "",
		"pin=123456. (postgres)":        "pin=[redacted ROOT_PASSWORD]. ([redacted POSTGRES_PASSWORD])",
		`"a\npassword" a%3Apassword%40`: `"a\n[redacted DB_PASSWORD]" a%3A[redacted DB_PASSWORD]%40`,
		"密码password":                    "密码[redacted DB_PASSWORD]",
		"TestLogin/as_postgres_twice":   "TestLogin/as_[redacted POSTGRES_PASSWORD]_twice",
		"xtok-7Qm2x":                    "x[redacted API_TOKEN]x",
		"postgrestok-7Qm2":              "[redacted POSTGRES_PASSWORD][redacted API_TOKEN]",
	} {
		if got := r.Text(text); got != cmp.Or(want, text) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestSampleLoginsLeaveWordsAlone(t *testing.T) {
	r := New([]string{"A_URL=postgres://postgres:postgres@db", "B_URL=mysql://user:password@db", "C_URL=mysql://user:swordfish@db"}, nil)
	if got := r.Text("postgres refused the password swordfish"); got != "postgres refused the password [redacted C_URL]" {
		t.Errorf("got %q", got)
	}
}

func TestSpellings(t *testing.T) {
	r := New([]string{"A_KEY=it's a/b+c.é"}, nil)
	login := base64.StdEncoding.EncodeToString([]byte("me:it's a/b+c.é"))
	for text, want := range map[string]string{
		"TestA/with_it's_a/b+c.é":              "TestA/with_[redacted A_KEY]",
		`-run '^TestA$/^it'\''s_a$/^b\+c\.é$'`: `-run '^TestA$/^[redacted A_KEY]$'`,
		`-t ^it's a/b\+c\.é$`:                  `-t ^[redacted A_KEY]$`,
		`test_a[it's a/b+c.\xe9]`:              `test_a[[redacted A_KEY]]`,
		`<p>it&#39;s a/b+c.é</p>`:              `<p>[redacted A_KEY]</p>`,
		"Basic " + login:                       "Basic bWU6[redacted A_KEY]",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzTextIsIdempotent(f *testing.F) {
	f.Add("db://password:password@h [redacted password tok-7Qm2123456 redacted…", "d pass")
	f.Add("[redacted a]b] x://:[redacted@h", "a]b")
	f.Fuzz(func(t *testing.T, text, secret string) {
		r := New(placeholders, nil)
		r.Learn(secret, secret)
		once := r.Text(text)
		if twice := r.Text(once); twice != once {
			t.Errorf("%q, and then %q", once, twice)
		}
	})
}

func withManySecrets() *Redactor {
	environ := slices.Clone(placeholders)
	for i := range 20 {
		environ = append(environ, fmt.Sprintf("TOKEN_%d=%x", i, sha256.Sum256([]byte{byte(i)})))
	}
	return New(environ, fstest.MapFS{})
}

// The second name has an ellipsis, and so is searched for parts of secrets too.
var testNames = []string{"TestTotal/with_coupon_1234", "posts a form to http://host/a..."}

func TestTextWithoutSecretsAllocatesNothing(t *testing.T) {
	r := withManySecrets()
	for _, name := range testNames {
		if count := testing.AllocsPerRun(10, func() { r.Text(name) }); count != 0 {
			t.Errorf("%s: %v allocations", name, count)
		}
	}
}

func BenchmarkText(b *testing.B) {
	r := withManySecrets()
	for _, name := range append(testNames, "example.com/shop/internal/cart") {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r.Text(name)
			}
		})
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New(os.Environ(), nil)
	}
}

func TestText(t *testing.T) {
	r := New([]string{
		"DB_PASSWORD=postgres", `API_KEY=a"b c&d-123`, "SHORT_KEY=abc", "TLS_KEY=-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----",
		"DATABASE_URL=db://app:s3cr3t-x@host/db", "A_TOKEN=4bcdefgh", "B_TOKEN=efgh1jkl",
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
		"4bcdefgh1jkl!":                                    "[redacted A_TOKEN]!",
		"x 4bcde" + clip.Marker(9) + "h1jkl y":             "x [redacted A_TOKEN]" + clip.Marker(9) + "[redacted B_TOKEN] y",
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
			"# D_KEY=four-4\r\nEMPTY_KEY=\r\nHOST=db.local\r\nDB_PASSWORD=swordfish\r\nDB_PW=987654\r\nE_KEY=abcdefghijklmnopq")},
		".env.test":    {Data: []byte("F_KEY=\"MIIEvQIBADANBgkq\\nhkiG9w0BAQEFAASC\"\nG_KEY=\"first-line-of-it\nsecond-line-of-it\"\n")},
		".env.testing": {Data: []byte("J_KEY=`tick-1`\nK_KEY=hash-1#old\nL_KEY: colon-1\nSORT_KEY=created_at\nTOKEN_AGE=3600000\nM_KEY=${A_KEY}\n")},
		".env.local":   {Data: []byte("H_KEY=in-a-pipe-1"), Mode: fs.ModeNamedPipe},
		".env.ci":      {Data: []byte("N_KEY=from-ci-1\nDB_PASSWORD=password")},
		".env.example": {Data: []byte("I_KEY=your-key-1")},
	})
	for value, name := range map[string]string{
		"pa$WORD-1": "A_KEY", "two # 2": "B_KEY", "three-3": "C_KEY", "abcdefghijklmnopq": "E_KEY",
		"hkiG9w0BAQEFAASC": "F_KEY", "second-line-of-it": "G_KEY",
		"tick-1": "J_KEY", "hash-1": "K_KEY", "hash-1#old": "K_KEY", "colon-1": "L_KEY",
		"swordfish": "DB_PASSWORD", "987654": "DB_PW", "from-ci-1": "N_KEY",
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
