package git

import (
	"reflect"
	"testing"
)

func TestParseDiff(t *testing.T) {
	got := parseDiff(`diff --git a/a b.go b/a b.go
--- a/a b.go
+++ b/a b.go	
@@ -3 +3,2 @@ func f() {
+++ b/only content
@@ -9,2 +10,0 @@
diff --git "a/q\"t.go" "b/q\"t.go"
+++ "b/q\"t.go"
@@ -0,0 +1 @@
diff --git a/gone.go b/gone.go
+++ /dev/null
@@ -1 +0,0 @@
`)
	if want := (Changes{"a b.go": {{3, 4}, {10, 10}}, `q"t.go`: {{1, 1}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
