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
    return fs.realpathSync(process.argv[1]).replaceAll(path.sep, '/');
  } catch {
    return ''; // node -e, a REPL, or a name with no extension
  }
}

/**
 * @param {string} name
 * @returns {Probe}
 */
function probeOf(name) {
  return require(`./${name}.cjs`);
}

/** @returns {void} */
function attach() {
  const { FIXLOOP_RUN: folder, FIXLOOP_INSIDE: inside } = process.env;
  if (!folder || !__dirname.startsWith(folder + path.sep)) return;

  const entry = entryPoint();
  const name = isMainThread ? Object.keys(entries).find((each) => entries[each].test(entry)) : undefined;
  if (inside) {
    const [, outer] = /^(\w+):\d+:/.exec(inside) ?? [];
    if (name) process.env.FIXLOOP_INSIDE = 'nested';
    else if (outer in entries) probeOf(outer).descendant?.(entry);
  } else if (name && probeOf(name).runsTests(process.argv.slice(2))) {
    const { launched, guarded } = require('./common.cjs');
    launched(name);
    guarded(probeOf(name).main)(entry);
  }
}

attach();
