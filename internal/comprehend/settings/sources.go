package settings

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
)

// Prefix begins the name of every variable.
const Prefix = "AI_COMP_TEST_"

// origin is where a value came from. A later one wins.
type origin int

const (
	unset origin = iota
	dotenv
	environment
	flag
)

// get looks a value up by its variable's name, less the Prefix.
func (r *reader) get(key string) (string, origin) {
	for i, value := range []string{r.Flags[key], process.Getenv(r.Environ, Prefix+key), r.file[Prefix+key]} {
		value = strings.TrimSpace(value)
		if value != "" {
			return value, flag - origin(i)
		}
	}
	return "", unset
}

// name is what the user called a setting.
func (r *reader) name(key string) string {
	switch _, from := r.get(key); from {
	case flag:
		return "--" + FlagNames[key]
	case dotenv:
		return Prefix + key + " in .env"
	default:
		return Prefix + key
	}
}

const largestDotenv = 1 << 20

var ourLine = lazy.Compile(`^\s*(?:export\s+)?` + Prefix)

// readDotenv parses our own lines alone, so that the project's secrets are never
// read into a setting, and a line meant for another parser does no harm.
func readDotenv(dir string) (map[string]string, error) {
	path := filepath.Join(dir, ".env")
	info, _ := os.Stat(path) // most folders have none, and in some it is a Python environment
	if info == nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	if info.Size() > largestDotenv {
		return nil, fmt.Errorf(".env is over %d MiB", largestDotenv>>20)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for i, line := range strings.Split(newlines.Replace(string(text)), "\n") {
		if !ourLine().MatchString(line) {
			continue
		}
		pair, err := godotenv.Unmarshal(line + "\n")
		if err != nil {
			return nil, fmt.Errorf(".env: line %d is not NAME=value", i+1)
		}
		maps.Copy(values, pair)
	}
	return values, nil
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
