package shim

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/base/redact"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
	"fixloop/internal/runner/probe"
)

// Monitor finds, among a script's processes, the runners that were reached past both stand-in and probe.
type Monitor struct {
	listening map[string]listening // by the runner's first name
	// belongsTo holds the runner that each process is, or descends from.
	belongsTo map[int]*runnerProcess
	runners   []*runnerProcess
	// starts counts the runs that probes have told of, by runner.
	starts map[string]int
	// bailed says that a failure has cut the script short, and may have ended a runner before its probe could speak.
	bailed bool
	mu     sync.Mutex
	// variables holds those that have been looked at for secrets.
	variables map[string]bool
	emit      func(event.Event)
	watches   []func(process.Program, bool)
}

type listening struct {
	scratch string
	loaders []environ.Loader
}

type runnerProcess struct {
	args, names []string
	// loaded says that the runner's probe was given to one of its processes.
	loaded bool
}

// NewMonitor returns a Monitor that knows of no listener yet. It also emits the secrets
// that the script gives to any of its steps, since their output is in the log.
func NewMonitor(emit func(event.Event)) *Monitor {
	return &Monitor{
		emit: emit, listening: map[string]listening{}, belongsTo: map[int]*runnerProcess{},
		starts: map[string]int{}, variables: map[string]bool{},
	}
}

// Listen attaches a runner to the script, and counts the runs that it hears.
func (m *Monitor) Listen(r runner.Runner, launch runner.Launch) (runner.Session, error) {
	launch.Emit = func(e event.Event) {
		m.mu.Lock()
		if e.Type == event.RunStarted && e.Invocation != nil {
			m.starts[e.Invocation.Runner]++
		}
		m.bailed = m.bailed || (e.Bailed || e.HidesCheck) && e.Exit != 0 && !e.Empty
		m.mu.Unlock()
		m.emit(e)
	}
	session, err := r.Listen(launch)
	if session.Watch != nil { // it only watches, and hears no process of the runner
		m.watches = append(m.watches, session.Watch)
	} else {
		m.listening[r.Names[0]] = listening{launch.Scratch, session.Loaders}
	}
	err = errors.Join(err, addLoaders(&session, launch))
	return session, err
}

// See suits process.Spec's Watch.
func (m *Monitor) See(program process.Program) {
	seen := m.belongsTo[program.PID]
	if seen == nil {
		seen = m.belongsTo[program.Parent]
	}
	if seen == nil {
		seen = m.identify(program)
	}
	for _, watch := range m.watches {
		watch(program, seen != nil || slices.Contains(program.Args, standInFlag))
	}
	if seen == nil {
		m.tellSecrets(program)
		return
	}
	m.belongsTo[program.PID] = seen
	if seen.names != nil && !seen.loaded {
		listener, attached := m.listening[seen.names[0]]
		seen.loaded = attached && listener.reaches(program)
	}
}

// tellSecrets is only for a script's own steps. What a test gives to a process is the test's data.
func (m *Monitor) tellSecrets(program process.Program) {
	for _, variable := range program.Environ {
		if !m.variables[variable] && redact.HoldsSecret(variable) {
			m.emit(event.Event{Type: event.Variable, Text: variable})
		}
		m.variables[variable] = true
	}
}

func (m *Monitor) identify(program process.Program) *runnerProcess {
	if process.Getenv(program.Environ, probe.InsideVariable) != "" {
		return &runnerProcess{} // a stand-in has started it, or a test
	}
	owner, call, _ := known.Parse(runner.Command{Args: program.Args})
	if !call.IsDirect() || call.Mixed {
		return nil
	} else if filepath.Base(process.Getenv(program.Environ, overheardVariable)) == owner.Names[0] {
		return &runnerProcess{}
	}
	seen := &runnerProcess{args: program.Args, names: owner.Names}
	m.runners = append(m.runners, seen)
	return seen
}

// reaches is always true for a runner that is heard through the files that it writes.
func (l listening) reaches(program process.Program) bool {
	if len(l.loaders) == 0 || strings.Contains(strings.Join(program.Args, " "), l.scratch) {
		return true
	}
	return strings.Contains(process.Getenv(program.Environ, l.loaders[0].Variable), l.loaders[0].Text)
}

// Unheard returns an Error for a runner that did not get its probe, or for which no probe has spoken.
func (m *Monitor) Unheard() (event.Event, bool) {
	for _, seen := range m.runners {
		if i := slices.IndexFunc(seen.names, func(name string) bool { return m.starts[name] > 0 }); i >= 0 && seen.loaded {
			m.starts[seen.names[i]]--
			continue
		}
		if m.bailed && seen.loaded {
			continue
		}
		text := fmt.Sprintf("the script ran `%s`, and fixloop could not hear it. Have the script call the runner by its name,"+
			" with nothing put before fixloop's folders on PATH, or give the runner's own command after --", strings.Join(seen.args, " "))
		return event.Event{Type: event.Error, Text: text}, true
	}
	return event.Event{}, false
}

// Unseen stands in for a Monitor on a system that shows no processes. It returns
// a Note if a script names a runner of the project that was not heard.
func Unseen(text script.Script, root string, heard []string) (event.Event, bool) {
	for _, r := range known.Runners() {
		if r.Marks(root) == runner.Unmarked || anyHeard(r.Names, heard) || !slices.ContainsFunc(r.StandIns, text.Mentions) {
			continue
		}
		note := fmt.Sprintf("no run of %s was heard; if the script runs its tests, only the script's exit status speaks for them", r.StandIns[0])
		return event.Event{Type: event.Note, Text: note}, true
	}
	return event.Event{}, false
}

func anyHeard(names, heard []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(heard, name) })
}
