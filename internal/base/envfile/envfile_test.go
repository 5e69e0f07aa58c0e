package envfile

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestAnyLoaded(t *testing.T) {
	files := []File{Read(fstest.MapFS{".env": {Data: []byte("MODE=test\r\nexport HOST='db' # local\r\nEMPTY=\r\n")}}, ".env")}
	for _, c := range []struct {
		added, before string
		want          bool
	}{
		{"MODE=test HOST=db EMPTY=", "", true},
		{"HOST=db EMPTY=", "MODE=ci", true},
		{"MODE=test", "", false},
		{"MODE=ci", "HOST=db EMPTY=", false},
	} {
		if got := AnyLoaded(files, strings.Fields(c.added), strings.Fields(c.added+" "+c.before)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
