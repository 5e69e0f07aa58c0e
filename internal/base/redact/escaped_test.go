package redact

import "testing"

func TestASecretIsKnownByItsLettersAndDigits(t *testing.T) {
	r := New([]string{"API_TOKEN=7Qm2$Zx9L+k", "DB_PASSWORD=open&sesame"}, nil)
	for text, want := range map[string]string{
		`-t ^takes 7Qm2\x24Zx9L\+k$`:   `-t ^takes [redacted API_TOKEN]$`,
		`/tmp/test_t_7Qm2_Zx9L_k_0`:    `/tmp/test_t_[redacted API_TOKEN]_0`,
		`?q=7Qm2%24Zx9L\u002bk&r=7Qm2`: `?q=[redacted API_TOKEN]&r=7Qm2`,
		`-t open\x26sesame`:            `-t [redacted DB_PASSWORD]`,
		`open sesame, open_sesame`:     `open sesame, open_sesame`,
		`7Qm2 and Zx9L and k`:          `7Qm2 and Zx9L and k`,
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
