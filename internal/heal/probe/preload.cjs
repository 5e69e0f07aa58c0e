// Loaded through NODE_OPTIONS while heal runs the tests. In the runner's own processes it notes each
// project file that is loaded, and hands over an edited copy in place of those that heal is trying out.
// Other processes, such as a formatter that a script runs first, must go on seeing the real files.
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const { appendFileSync, openSync, readFileSync, realpathSync, statSync } = fs;

const runnerEntry = /\/node_modules\/(?:codeceptjs|playwright|@playwright\/test)\//;
const scenarioEntry = /^(.*\/node_modules\/codeceptjs)\/(?:bin\/codecept|lib\/command\/workers\/runTests)\.js$/;
const sourceName = /\.(?:[cm]?[jt]s|[jt]sx|json)$/;
const foreign = /[\\/]node_modules[\\/]|\.temp\.mjs$/;

/**
 * @typedef {object} Plan
 * @property {string} root
 * @property {number} largest The size above which heal reads no file.
 * @property {Record<string, string>} copies The name of each edited copy in this folder, by the path from the root.
 */

/** @returns {string} The real path of this process's or worker's program, with forward slashes. */
function entryPoint() {
  try {
    return realpathSync(process.argv[1]).replaceAll(path.sep, '/');
  } catch {
    return ''; // node -e, or a thread
  }
}

/**
 * @param {Record<string, unknown>} record
 * @returns {void}
 */
function tell(record) {
  appendFileSync(path.join(__dirname, 'events.jsonl'), `${JSON.stringify(record)}\n`);
}

/**
 * @param {Plan} plan
 * @returns {(file: unknown) => unknown} Notes a file that is about to be read, and returns what to read in its place.
 */
function redirector({ root, largest, copies }) {
  /** @type {Set<string>} */
  const noted = new Set();
  return (file) => {
    try {
      const name = typeof file === 'string' ? file : fileURLToPath(/** @type {URL} */ (file));
      if (!sourceName.test(name)) return file;
      // A workspace's package is named through node_modules, and lies outside it.
      const real = name.startsWith(root) || !foreign.test(name) ? realpathSync.native(name) : name;
      if (!real.startsWith(root + path.sep) || foreign.test(real.slice(root.length))) return file;
      const relative = path.relative(root, real).replaceAll(path.sep, '/');
      if (!noted.has(relative) && noted.add(relative) && statSync(real).size <= largest) {
        // By descriptor, so that the patched functions do not redirect this read too.
        const descriptor = openSync(real, 'r');
        const hash = createHash('sha256').update(readFileSync(descriptor)).digest('hex').slice(0, 16);
        fs.closeSync(descriptor);
        tell({ type: 'loaded', file: relative, hash });
      }
      return Object.hasOwn(copies, relative) ? path.join(__dirname, copies[relative]) : file;
    } catch {
      return file; // a descriptor, or a file that is not there
    }
  };
}

/**
 * Node's loaders, tsx, Playwright's and CodeceptJS's transpilers all read through one of these.
 * @param {(file: unknown) => unknown} redirect
 * @returns {void}
 */
function patchReads(redirect) {
  /** @type {[any, string][]} */
  const readers = [[fs, 'readFileSync'], [fs, 'readFile'], [fs.promises, 'readFile'], [fs, 'openSync']];
  for (const [owner, name] of readers) {
    const read = owner[name];
    /** @type {(file: unknown, ...rest: unknown[]) => unknown} */
    owner[name] = (file, ...rest) => {
      const writes = name === 'openSync' && ![undefined, 'r', fs.constants.O_RDONLY].some((flag) => flag === rest[0]);
      return read(writes ? file : redirect(file), ...rest);
    };
  }
  syncBuiltinESMExports();
}

/** @returns {void} */
function attach() {
  // Threads inherit the mark, and the processes that a runner starts have another number.
  if (runnerEntry.test(entryPoint())) process.env.FIXLOOP_HEAL_PID = String(process.pid);
  if (process.env.FIXLOOP_HEAL !== __dirname || process.env.FIXLOOP_HEAL_PID !== String(process.pid)) return;

  patchReads(redirector(JSON.parse(readFileSync(path.join(__dirname, 'plan.json'), 'utf8'))));
  // Each edited copy ends in a call of this, which shows that it ran and was not merely read.
  Object.defineProperty(globalThis, 'fixloopEvaluated', { value: (/** @type {string} */ file) => tell({ type: 'evaluated', file }) });
  // A worker's program is named only after its preloads have run.
  setImmediate(() => {
    const [, codeceptjs] = scenarioEntry.exec(entryPoint()) ?? [];
    if (codeceptjs) require('./recipes.cjs').listen(`${codeceptjs}/lib`, tell);
  });
}

attach();
