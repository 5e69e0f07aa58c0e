// The probe for Mocha. It listens to the runner in whichever process runs the tests.
'use strict';

const { pathToFileURL } = require('node:url');
const { runInNewContext } = require('node:vm');
const { defer, emit, guarded, hasFlag, onExit, onRequire, thrown } = require('./common.cjs');
const { followWorkers, stopPreloading } = require('./options.cjs');
const { recorder } = require('./recorder.cjs');
const { Output, hookName, namer, isListing } = require('./unit.cjs');

/** @typedef {import('./unit.cjs').Test} Test */

/** Mocha starts itself again to pass flags to node, and starts workers for --parallel. */
const helper = /\/mocha\/lib\/(cli\/cli|nodejs\/worker)\.c?js$/;
/** The command line as it was given. @type {string[] | undefined} */
let givenArgv;

const runsNoTests = ['--help', '-h', '--version', '-V', '--list-reporters', '--list-interfaces'];

/** @type {(args: string[]) => boolean} */
exports.runsTests = (args) => !hasFlag(args, runsNoTests) && args[0] !== 'init';

/** @type {() => void} */
exports.main = () => {
  givenArgv = [...process.argv];
  const args = process.argv.splice(2).filter((arg) => !/^(?:--watch|-w)(?:=true)?$/.test(arg));
  process.argv.push('--watch=false', ...args); // Mocha takes --no-watch for node's, and starts a second process for it
  attach(false);
};

/** @type {(entry: string) => void} */
exports.descendant = guarded((entry) => {
  const [, role] = helper.exec(entry) ?? [];
  if (!role) return;
  const worker = role !== 'cli/cli';
  onExit((exit, errors) => errors.length > 0 && emit({ type: worker ? 'worker-died' : 'exited', exit, errors }));
  attach(worker);
});

/** @type {(worker: boolean) => void} Waits until Mocha has loaded, since its own files need no source maps. */
function attach(worker) {
  if (!worker) followWorkers(helper);
  recorder?.install(globalThis);
  let attached = false;
  onRequire((request, loaded) => {
    if (attached || !/\/mocha(?:\.c?js)?$/.test(request) || !loaded?.prototype?.loadFiles) return;
    attached = true;
    if (!loaded.prototype.runGlobalSetup) refuse();
    process.setSourceMapsEnabled(true);
    followRuns(loaded, worker);
  });
}

/** @returns {never} Ends the run of an old Mocha before it has begun, since it could give no verdict. */
function refuse() {
  const way = '`fixloop test --junit junit.xml -- npx mocha -R xunit -O output=junit.xml`';
  emit({ type: 'error', text: `fixloop needs Mocha 8.2 or later. Read an older one's results with ${way}` });
  process.exit(1);
}

/**
 * @param {any} Mocha
 * @param {boolean} worker
 * @returns {void}
 */
function followRuns(Mocha, worker) {
  const { run, loadFilesAsync } = Mocha.prototype;
  /** @type {Output | undefined} */
  let output;
  /** The instance that the command made. One that a test makes is not followed. @type {unknown} */
  let current;

  /** @type {(...args: unknown[]) => Promise<unknown>} */
  Mocha.prototype.loadFilesAsync = async function loadAndRecord(...args) {
    current ??= this;
    stopPreloading(); // the process that loads the tests starts no worker
    if (givenArgv && current === this) process.argv.splice(0, Infinity, ...givenArgv);
    if (worker || current !== this) return loadFilesAsync.apply(this, args);
    emit({ type: 'run-started' });
    /** @type {string | undefined} */
    let file;
    this.suite.on('pre-require', (/** @type {unknown} */ _, /** @type {string} */ name) => (file = name));
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      const errors = [{ ...thrown(await located(error)), during: 'load' }];
      emit({ type: 'failure', test: { file }, errors }, { type: 'run-ended', bailed: true });
      throw error;
    }
  };

  const fixtures = { runGlobalSetup: 'mochaGlobalSetup', runGlobalTeardown: 'mochaGlobalTeardown' };
  for (const [method, during] of Object.entries(fixtures)) {
    const runFixtures = Mocha.prototype[method];
    /** @type {(...args: unknown[]) => Promise<unknown>} */
    Mocha.prototype[method] = function runAndRecord(...args) {
      return runFixtures.apply(this, args).catch((/** @type {unknown} */ error) => {
        if (current === this) {
          emit({ type: 'failure', errors: [{ ...thrown(error), during }] }, { type: 'run-ended', bailed: true });
        }
        throw error;
      });
    };
  }

  /** @type {(...args: unknown[]) => unknown} */
  Mocha.prototype.run = function runAndFollow(...args) {
    current ??= this;
    if (current !== this) return run.apply(this, args);
    if (isListing) list(this);
    if (this.options.dryRun) emit({ type: 'error', text: 'mocha executed no test: --dry-run is set' });
    const runner = run.apply(this, args);
    const onlyRelays = !worker && runner.isParallelMode();
    guarded(() => new Follower(runner, Mocha, onlyRelays ? undefined : (output ??= new Output().tap())).follow())();
    if (!worker) emit({ type: 'run-started' });
    runner.prependOnceListener('end', () => (worker ? (current = undefined) : recordEnd(runner, this)));
    return runner;
  };
}

/** @type {(runner: any, mocha: any) => void} */
function recordEnd(runner, mocha) {
  emit({ type: 'run-ended', empty: runner.stats?.tests === 0, bailed: mocha.suite.bail() && runner.failures > 0 });
  // Mocha throws these again from its own handler, which ends the process with no "exit" event.
  process.once('uncaughtExceptionMonitor', (error) => emit({ type: 'exited', exit: 1, errors: [thrown(error)] }));
}

/** @type {(mocha: any) => never} Files with no test hold hooks and helpers that the others may need. */
function list(mocha) {
  const tested = new Set();
  mocha.suite.eachTest((/** @type {any} */ test) => tested.add(test.file));
  for (const file of mocha.files) {
    emit({ type: tested.has(file) || mocha.options.parallel ? 'listed' : 'helper', test: { file } });
  }
  emit({ type: 'run-ended' });
  return process.exit(0);
}

/**
 * Node knows the place of a syntax error in an ES module, but adds it to the
 * stack only where the error leaves a script. Mocha's copy of the error has lost it.
 * @param {any} error
 * @returns {Promise<unknown>}
 */
async function located(error) {
  const [, file] = /^SyntaxError\[ @(.+) \]/.exec(error?.stack) ?? [];
  try {
    if (file) await import(pathToFileURL(file).href); // the failure is cached, so no code runs again
  } catch (original) {
    error = original;
  }
  if (error?.name !== 'SyntaxError') return error;
  try {
    return runInNewContext('throw error', { error });
  } catch {
    return error;
  }
}

/** Records the events of one runner. */
class Follower {
  name = namer();
  /** @type {Map<any, Test>} */
  names = new Map();
  /** @type {Set<any>} */
  ended = new Set();
  /** Errors as they were before Mocha cut their stacks. @type {Map<unknown, import('./common.cjs').Thrown>} */
  whole = new Map();
  /** The test whose calls are being recorded. @type {Test | undefined} */
  recorded;

  /**
   * @param {any} runner
   * @param {any} Mocha
   * @param {Output} [output] Missing where the runner only relays the events of workers.
   */
  constructor(runner, Mocha, output) {
    this.runner = runner;
    this.Mocha = Mocha;
    this.output = output;
    this.root = runner.suite;
  }

  /** @returns {void} */
  follow() {
    const { runner, output } = this;
    const { emit: announce, fail } = runner;
    const handle = guarded(output ? this.handle : this.handleRelayed);
    /** @type {(runnable: unknown, error: unknown, force: unknown) => unknown} */
    runner.fail = (runnable, error, force) => {
      this.stopRecording();
      if (!this.whole.has(error)) this.whole.set(error, thrown(error));
      return fail.call(runner, runnable, error, force);
    };
    /** @type {(type: string, subject: unknown, error: unknown) => boolean} */
    runner.emit = (type, subject, error) => {
      handle(type, subject, error);
      if (output) output.paused = true; // what the reporters print is not the test's
      try {
        return announce.call(runner, type, subject, error);
      } finally {
        if (output) output.paused = false;
      }
    };
    if (output) this.declare();
  }

  /** @returns {void} Names the tests that are new. This must come before Mocha drops those that .only hides. */
  declare() {
    this.root.eachTest((/** @type {any} */ test) => this.nameOf(test));
  }

  /** @type {(test: any) => Test | undefined} */
  nameOf(test) {
    const original = test.retriedTest() ?? test;
    if (!this.names.has(original)) {
      const file = original.file ?? original.parent?.file;
      this.names.set(original, this.name({ file }, original.titlePath()));
    }
    return this.names.get(original);
  }

  /** @type {(test: any, fields: Record<string, unknown>) => Record<string, unknown>} */
  result(test, fields) {
    this.ended.add(test.retriedTest() ?? test);
    return { type: 'test-ended', test: this.nameOf(test), seconds: (test.duration ?? 0) / 1000, ...fields };
  }

  /** @returns {void} */
  stopRecording() {
    recorder?.end(this.recorded, this.recorded);
    this.recorded = undefined;
  }

  /** @type {(type: string, subject: any, error: any) => void} */
  handle = (type, subject, error) => {
    switch (type) {
      case 'start':
        return this.begin();
      case 'test':
        this.output?.take();
        this.stopRecording();
        this.recorded = this.nameOf(subject);
        recorder?.begin(this.recorded, this.recorded ?? {});
        return emit({ type: 'test-started', test: this.nameOf(subject) });
      case 'test end':
        return this.stopRecording();
      case 'hook':
        return emit();
      case 'pass':
        return defer(this.result(subject, { status: 'passed', flaky: subject.currentRetry() > 0 || undefined }));
      case 'pending':
        return defer(this.result(subject, { status: 'skipped', flaky: subject.currentRetry() > 0 || undefined }));
      case 'retry':
      case 'fail':
        return this.failed(subject, error);
      case 'suite end':
        return subject.parent?.root ? emit({ type: 'file-ended', test: { file: subject.file } }) : undefined;
      case 'end':
        return this.end();
    }
  };

  /** @type {(type: string, subject: any, error: any) => void} A worker could not load its file, or died. */
  handleRelayed = (type, subject, error) => {
    if (type !== 'fail' || !(subject instanceof this.Mocha.Runnable)) return;
    const during = /^Workerpool Worker terminated/.test(error.message) ? 'exit' : 'load';
    const errors = [{ ...(this.whole.get(error) ?? thrown(error)), during }];
    emit({ type: 'file-ended', test: { file: error.file ?? subject.file }, errors });
  };

  /** @type {(reason: unknown) => void} */
  noteRejection = (reason) => emit({ type: 'ignored', errors: [thrown(reason)] });

  /** @returns {void} */
  begin() {
    process.on('unhandledRejection', this.noteRejection);
    this.declare();
    const kept = new Set();
    this.root.eachTest((/** @type {any} */ test) => kept.add(test));
    const hidden = [...this.names.keys()].filter((test) => !kept.has(test));
    for (const test of hidden) defer(this.result(test, { status: this.matches(test) ? 'skipped' : 'excluded' }));
    if (hidden.length === 0) return;
    for (const file of new Set([...kept].map((test) => test.file))) emit({ type: 'focused', test: { file } });
  }

  /** @type {(test: any) => boolean} */
  matches(test) {
    return this.runner._grep.test(test.fullTitle()) !== Boolean(this.runner._invert);
  }

  /** @type {(runnable: any, error: any) => void} */
  failed(runnable, error) {
    const described = this.whole.get(error) ?? thrown(error);
    const details = { output: this.output?.take(), data: { body: runnable.body } };
    if (runnable.type !== 'test') {
      const [, type] = /^"(.+?)" hook/.exec(runnable.title) ?? [];
      const during = type && hookName(`"${type}"`, runnable.parent.titlePath());
      const test = { file: runnable.file ?? undefined };
      emit({ type: 'failure', test, errors: [{ ...described, during }], ...details });
    } else if (described.message?.startsWith('Test skipped due to failure in hook')) {
      emit(this.result(runnable, { status: 'not-run' }));
    } else {
      emit(this.result(runnable, { status: 'failed', errors: [described], ...details }));
    }
  }

  /** @returns {void} */
  end() {
    process.off('unhandledRejection', this.noteRejection);
    for (const test of this.names.keys()) {
      if (this.ended.has(test)) continue;
      defer(this.result(test, { status: !this.matches(test) ? 'excluded' : test.isPending() ? 'skipped' : 'not-run' }));
    }
    emit();
  }
}
