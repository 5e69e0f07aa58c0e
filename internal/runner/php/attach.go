package php

import (
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

//go:embed probe/*.php
var embedded embed.FS

const scanVariable = "PHP_INI_SCAN_DIR"

func attach(launch runner.Launch) (runner.Session, error) {
	launches := 0 // of runners, those that only print or list something too
	return inject(launch, func(launch runner.Launch, first record) probe.Run[record] {
		if first.Type != "launched" {
			return nil
		}
		launches++
		if parseArgs(first.Runner, first.Argv).Has(testless...) {
			return nil
		}
		return newRun(launch, first, &launches)
	})
}

// inject attaches the probe, with the environment that makes PHP load it.
func inject(launch runner.Launch, newRun func(runner.Launch, record) probe.Run[record]) (runner.Session, error) {
	// ${name} is the value that the setting had before.
	const displace = "fixloop.displaced=${auto_prepend_file}"
	load := "auto_prepend_file=" + iniString(filepath.Join(launch.Scratch, "prepend.php"))
	ini := displace + "\n" + load + "\n"
	if launch.Cover != runner.NoCover {
		ini += "xdebug.mode = coverage\npcov.enabled = 1\npcov.directory = " + iniString(launch.Root) + "\n"
	}
	if err := os.WriteFile(filepath.Join(launch.Scratch, "fixloop.ini"), []byte(ini), 0o600); err != nil {
		return runner.Session{}, err
	}
	session, err := probe.Attach(launch, probe.Probe[record]{Files: probe.Folder(embedded, "probe"), NewRun: newRun})
	session.Env = coverEnv(launch)
	session.Loaders = []environ.Loader{loader(launch)}
	if php := interpreterOf(launch.Command.Args); launch.Direct && slices.ContainsFunc(php, bypassesSettings) {
		session.Args = slices.Insert(slices.Clone(launch.Command.Args), len(php), "-d", displace, "-d", load)
	}
	return session, err
}

// bypassesSettings reports whether a flag of PHP's keeps the folder of settings from loading the probe.
func bypassesSettings(word string) bool {
	return word == "-n" || word == "--no-php-ini" || strings.Contains(word, "auto_prepend_file")
}

// coverEnv adds coverage to Xdebug's modes where the variable is set, since it then decides over any setting.
func coverEnv(launch runner.Launch) []string {
	modes := process.Getenv(launch.Environ, "XDEBUG_MODE")
	if launch.Cover == runner.NoCover || modes == "" || strings.Contains(modes, "coverage") {
		return nil
	}
	return []string{"XDEBUG_MODE=" + modes + ",coverage"}
}

// loader adds a folder to those that PHP reads settings from. An empty entry
// stands for PHP's own folder, but an empty variable for none.
func loader(launch runner.Launch) environ.Loader {
	text := string(os.PathListSeparator) + launch.Scratch
	if earlier, set := environ.Lookup(launch.Environ, scanVariable); set && earlier == "" {
		text = launch.Scratch
	}
	return environ.Loader{Variable: scanVariable, Text: text, IfEmpty: launch.Scratch, Programs: []string{"php"}}
}

func iniString(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(filepath.ToSlash(path)) + `"`
}
