// Loaded into the Node processes and threads of a command, down to a runner's workers.
// It finds out whether this one is a test runner, and does little if it is not.
// Node 12 must be able to load it, so it has no `?.`, no `??` and, at the top, no "node:".
'use strict';

const fs = require('fs');
const path = require('path');
const { isMainThread } = require('worker_threads');

/**
 * What a runner's file in this folder exports.
 * @typedef {object} Probe
 * @property {(args: string[]) => boolean} runsTests Whether these arguments run tests, unlike --help.
 * @property {(entry: string) => void} main Called in the runner's own process, before its code.
 * @property {(entry: string) => void} [descendant] Called in each thread of the runner, and in the workers that it follows.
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
    return fs.realpathSync(require.resolve(process.argv[1])).split(path.sep).join('/');
  } catch {
    return ''; // node -e, or a REPL
  }
}

/** @type {(name: string) => Probe} */
const probeOf = (name) => require(`./${name}.cjs`);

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

/**
 * Attaches to a thread of a runner, or to one of its workers.
 * @param {string} run The value of FIXLOOP_INSIDE.
 * @param {string} entry
 * @returns {void}
 */
function attachBelow(run, entry) {
  const [, runner, owner] = /^(\w+):(\d+):/.exec(run) || [];
  if (runner in entries) {
    const { descendant } = probeOf(runner);
    if (descendant) descendant(entry);
  } else if (runner === 'nodetest' && isMainThread && process.env.NODE_TEST_CONTEXT && Number(owner) === process.ppid) {
    onTestsStream(require('./nodetest.cjs').testFile(entry));
  }
}

/**
 * Attaches to a program that is not known to be a runner.
 * @param {string} entry
 * @returns {void}
 */
function attachToScript(entry) {
  const [, loader] = /\/node_modules\/(?:@dotenvx\/)?(dotenvx?|env-cmd)(?:-cli)?\//.exec(entry) || [];
  if (loader) require('./common.cjs').loaderStarted(loader);
  if (/\/nx\/.*\/run-(?:executor|batch)\.js$/.test(entry)) require('./nx.cjs').followExecutors();
  require('./script.cjs').preloadInChildren();
  if (isMainThread) onTestsStream((stream) => require('./nodetest.cjs').program(entry, stream));
}

/** @returns {void} Tells of a runner on a Node that cannot load the other files. Any other program is left alone. */
function recordTooOld() {
  const entry = entryPoint();
  if (Object.values(entries).some((runner) => runner.test(entry))) {
    fs.appendFileSync(path.join(__dirname, 'events.jsonl'), `{"run":"too-old:${process.versions.node}"}\n`);
  }
}

/** @returns {void} */
function attach() {
  // Turborepo gives its tasks NODE_OPTIONS and PATH, but no variable that it does not know.
  if (process.env.TURBO_HASH && !process.env.FIXLOOP_RUN) process.env.FIXLOOP_RUN = path.dirname(__dirname);
  const { FIXLOOP_RUN: folder, FIXLOOP_INSIDE: inside } = process.env;
  const isOfOuterRun = folder && !__dirname.startsWith(folder + path.sep);
  if (isOfOuterRun || (process.permission && !process.permission.has('fs.write', __dirname))) return;
  if (parseInt(process.versions.node, 10) < 16) {
    if (!inside) recordTooOld();
    return;
  }

  const wasAlone = require('./options.cjs').hidePreload();
  const entry = entryPoint();
  const name = isMainThread ? Object.keys(entries).find((each) => entries[each].test(entry)) : undefined;
  const isNodeTest = isMainThread && process.execArgv.includes('--test');
  if (wasAlone && isMainThread && /(?:env|config)[-_]file/.test(`${process.execArgv} ${process.argv}`)) {
    require('./restart.cjs').restoreFileOptions(name !== undefined || isNodeTest || /[/._-](?:test|spec)\.[cm]?[jt]s$/.test(entry));
  }
  if (inside) {
    attachBelow(inside, entry);
  } else if (name && probeOf(name).runsTests(process.argv.slice(2))) {
    const { launched, guarded } = require('./common.cjs');
    launched(name);
    guarded(probeOf(name).main)(entry);
  } else if (isNodeTest) {
    onTestsStream(require('./nodetest.cjs').runner());
  } else {
    attachToScript(entry);
  }
}

// Deno obeys NODE_OPTIONS too, and may not let the probe read a variable.
if (!('Deno' in globalThis)) attach();

// Node's coverage passes over a script that has no file URL.
//# sourceURL=node:fixloop/preload
