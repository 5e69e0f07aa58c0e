// Loaded through NODE_OPTIONS into every Node process and thread of a command.
// It finds out whether this one is a test runner, and does little if it is not.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { isMainThread } = require('node:worker_threads');

/**
 * What a runner's file in this folder exports.
 * @typedef {object} Probe
 * @property {(args: string[]) => boolean} runsTests Whether these arguments run tests, unlike --help.
 * @property {(entry: string) => void} main Called in the runner's own process, before its code.
 * @property {(entry: string) => void} [descendant] Called in each thread and process below the
 *   runner: its workers, and whatever a test starts, except another runner and what that starts.
 */

/**
 * The real path of each runner's program.
 * @type {Record<string, RegExp>}
 */
const entries = {
  jest: /\/(?:jest(?:-cli)?\/bin\/jest|(?:react-scripts|craco\/dist)\/scripts\/test)\.js$/,
  vitest: /\/vitest\/vitest\.mjs$/,
  mocha: /\/mocha\/bin\/_?mocha(?:\.js)?$/,
  playwright: /\/(?:@playwright\/test|playwright)\/cli\.js$/,
  codeceptjs: /\/codeceptjs\/bin\/codecept\.js$/,
};

/** @returns {string} The real path of this process's program, with forward slashes. */
function entryPoint() {
  try {
    return fs.realpathSync(require.resolve(process.argv[1])).replaceAll(path.sep, '/');
  } catch {
    return ''; // node -e, or a REPL
  }
}

/**
 * @param {string} name
 * @returns {Probe}
 */
function probeOf(name) {
  return require(`./${name}.cjs`);
}

/**
 * Keeps the stand-in for node within reach of a script that replaces NODE_OPTIONS.
 * @param {string} entry
 * @returns {void}
 */
function offerStandIn(entry) {
  const standIn = path.join(__dirname, 'bin', 'node');
  if (!fs.existsSync(standIn)) return;
  process.env.PATH &&= path.dirname(standIn) + path.delimiter + process.env.PATH;
  // Yarn puts a wrapper of this path ahead of all else on PATH.
  if (/\/yarn(?:pkg|-[\d.]+|\/lib\/cli)?\.c?js$/.test(entry)) process.execPath = standIn;
}

/**
 * Calls back when node:test makes its stream of events, to which it listens at
 * once. Nothing public tells of a program that imports node:test. A stream made
 * before this file was loaded is known by its first test.
 * @param {(stream: import('node:stream').Readable) => void} listener
 * @returns {void}
 */
function onTestsStream(listener) {
  const { prototype } = /** @type {any} */ (require('node:stream').Readable);
  const { on, emit } = prototype;
  /** @type {(stream: any) => void} */
  const found = (stream) => {
    prototype.on = on;
    delete prototype.emit; // it is inherited
    listener(stream);
  };
  /** @type {(type: unknown, handler: unknown) => unknown} */
  prototype.on = function onOrFollow(type, handler) {
    if (type === 'test:fail' || type === 'test:summary') found(this);
    return on.call(this, type, handler);
  };
  if (!(/** @type {any} */ (process).moduleLoadList.includes('NativeModule internal/test_runner/harness'))) return;
  /** @type {(type: unknown, ...args: unknown[]) => unknown} */
  prototype.emit = function emitOrFollow(type, ...args) {
    // The tests that a filter leaves out go to a stream that nothing listens to.
    if (type === 'test:enqueue' && this.listenerCount('test:fail') + this.listenerCount('test:summary') > 0) found(this);
    return emit.call(this, type, ...args);
  };
}

/** @returns {boolean} Whether an env file that a library would load sets NODE_OPTIONS. */
function mayLoadOptions() {
  /** @type {(file: string) => boolean} */
  const setsOptions = (file) => /^[^#\n]*NODE_OPTIONS/m.test(fs.readFileSync(file, 'utf8'));
  try {
    const files = [...fs.readdirSync('.').filter((name) => name.startsWith('.env')), process.env.DOTENV_CONFIG_PATH ?? ''];
    return files.some((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile() && setsOptions(file));
  } catch {
    return false; // nor can a loader read them
  }
}

/** @returns {void} */
function attach() {
  const { FIXLOOP_RUN: folder, FIXLOOP_INSIDE: inside } = process.env;
  if (!folder || !__dirname.startsWith(folder + path.sep) || process.permission?.has('fs.write', __dirname) === false) return;

  const entry = entryPoint();
  const name = isMainThread ? Object.keys(entries).find((each) => entries[each].test(entry)) : undefined;
  if (isMainThread && /(?:env|config)[-_]file/.test(`${process.execArgv} ${process.argv}`)) {
    const isRunner = name !== undefined || process.execArgv.includes('--test') || /[/._-](?:test|spec)\.[cm]?[jt]s$/.test(entry);
    require('./options.cjs').restoreFileOptions(inside ? /\/mocha\/lib\/cli\/cli\.c?js$/.test(entry) : isRunner);
  }
  const [, loader] = /\/node_modules\/(?:@dotenvx\/)?(dotenvx?|env-cmd)(?:-cli)?\//.exec(entry) ?? [];
  if (loader && !inside) require('./common.cjs').loaderStarted(loader);
  if (isMainThread && (loader || mayLoadOptions())) require('./options.cjs').hideFromLoaders();
  const [, outer, owner] = /^(\w+):(\d+):/.exec(inside ?? '') ?? [];
  if (outer === 'nodetest') {
    if (isMainThread && process.env.NODE_TEST_CONTEXT && Number(owner) === process.ppid) {
      onTestsStream(require('./nodetest.cjs').testFile(entry));
    }
  } else if (inside) {
    if (name) process.env.FIXLOOP_INSIDE = 'nested';
    else if (outer in entries) probeOf(outer).descendant?.(entry);
  } else if (name && probeOf(name).runsTests(process.argv.slice(2))) {
    const { launched, guarded } = require('./common.cjs');
    launched(name);
    guarded(probeOf(name).main)(entry);
  } else if (isMainThread && process.execArgv.includes('--test')) {
    onTestsStream(require('./nodetest.cjs').runner());
  } else if (isMainThread) {
    offerStandIn(entry);
    onTestsStream((stream) => require('./nodetest.cjs').program(entry, stream));
  }
}

attach();

// Node's coverage passes over a script that has no file URL.
//# sourceURL=node:fixloop/preload
