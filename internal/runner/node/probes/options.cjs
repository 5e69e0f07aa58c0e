// Keeps fixloop out of the variables and flags that a process sees, and gives the preload to those of its children that need it.
'use strict';

const { existsSync, readFileSync, readdirSync } = require('node:fs');
const path = require('node:path');
const { getEnvironmentData, setEnvironmentData } = require('node:worker_threads');

const preload = path.join(__dirname, 'preload.cjs');
/** As session.go spells it in NODE_OPTIONS. */
const ownOption = `--require ${JSON.stringify(preload)}`;
/** The same on a command line. */
const ownFlag = `--require=${preload}`;

/** @type {(name: string) => string} One of the settings that fixloop has written beside the probe, or "". */
function setting(name) {
  const file = path.join(__dirname, 'settings', name);
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}

/**
 * What a probe hands down to other processes: variables named FIXLOOP_NODE_*, which are never in process.env.
 * @type {NodeJS.ProcessEnv}
 */
const inherited = /** @type {any} */ (getEnvironmentData(preload)) ?? {};
setEnvironmentData(preload, inherited);

/** The earlier value of each variable that a probe has set for the runner alone. @type {NodeJS.ProcessEnv} */
const replaced = {};

/**
 * A process that is about to start.
 * @typedef {{file: string, args: string[], env: NodeJS.ProcessEnv}} Child
 */

/** @type {((child: Child) => Child) | undefined} */
let prepare;
let isSpawnFollowed = false;

/** @type {(name: string, value: string) => void} */
function setOrDelete(name, value) {
  if (value) process.env[name] = value;
  else delete process.env[name];
}

/** @returns {boolean} Takes the preload and its variables out of sight, and says whether NODE_OPTIONS held it and nothing else. */
function hidePreload() {
  for (const name of Object.keys(process.env).filter((each) => each.startsWith('FIXLOOP_NODE_'))) {
    inherited[name] = process.env[name];
    delete process.env[name];
  }
  process.execArgv = process.execArgv.filter((flag) => flag !== ownFlag);
  const options = process.env.NODE_OPTIONS;
  if (!options?.includes(ownOption)) return false;
  setOrDelete('NODE_OPTIONS', options.replaceAll(` ${ownOption}`, '').replaceAll(ownOption, ''));
  return !process.env.NODE_OPTIONS;
}

/**
 * Takes back what loads probes, leads to stand-ins or turns off a cache, where a script has not changed it.
 * @param {string} folder The command's. Package shim writes an environ.Wrapping below it.
 * @returns {void}
 */
function undoLoaders(folder) {
  const files = readdirSync(folder).map((name) => path.join(folder, name, 'settings.json')).filter(existsSync);
  const wrapping = files.map((file) => JSON.parse(readFileSync(file, 'utf8')).Wrapping).find(Boolean);
  if (!wrapping) return;
  const loaders = wrapping.Loaders.map((/** @type {{Variable: string}} */ loader) => loader.Variable);
  const diverted = Object.keys(process.env).filter((name) => process.env[name]?.startsWith(folder));
  for (const name of [...loaders, ...diverted, ...setting('uncached').split(' ')]) {
    const undo = wrapping.Undo[wrapping.Added.indexOf(`${name}=${process.env[name]}`)];
    if (undo === name) delete process.env[name];
    else if (undo) process.env[name] = undo.slice(name.length + 1);
  }
}

/** @returns {void} Takes the stand-ins and the other runners' probes out of the variables. Tests have no use for them. */
function unwrap() {
  const folder = path.dirname(__dirname) + path.sep;
  undoLoaders(folder);
  for (const [name, value] of Object.entries(process.env)) {
    const entries = value?.includes(folder) ? value.split(path.delimiter) : undefined;
    if (entries) setOrDelete(name, entries.filter((entry) => !entry.startsWith(folder)).join(path.delimiter));
  }
  delete process.env.FIXLOOP_WITHHELD;
}

/** @type {(name: string, value: string) => void} Sets a variable that the runner's workers do not get. */
function setForRunner(name, value) {
  replaced[name] = process.env[name];
  process.env[name] = value;
}

/** @type {(env: NodeJS.ProcessEnv) => string[]} Node reads inherited variables too. */
function pairsOf(env) {
  const pairs = [];
  for (const name in env) if (env[name] !== undefined) pairs.push(`${name}=${env[name]}`);
  return pairs;
}

/** @type {(pairs: string[]) => NodeJS.ProcessEnv} */
const envOf = (pairs) => Object.fromEntries(pairs.map((pair) => /^(.[^=]*)=(.*)/s.exec(pair)?.slice(1) ?? []));

/**
 * Lets a function change each process that this one starts without waiting for it.
 * @param {(child: Child) => Child} change
 * @returns {void}
 */
function onSpawn(change) {
  prepare = change;
  if (isSpawnFollowed) return;
  isSpawnFollowed = true;
  const { prototype } = /** @type {any} */ (require('node:child_process').ChildProcess);
  const { spawn } = prototype;
  /** @type {(options: {file: string, args: string[], envPairs?: string[]}) => unknown} */
  prototype.spawn = function prepareAndSpawn(options) {
    if (!prepare || !options?.envPairs) return spawn.call(this, options);
    const { args, env } = prepare({ file: options.file, args: options.args, env: envOf(options.envPairs) });
    return spawn.call(this, { ...options, args, envPairs: pairsOf(env) });
  };
}

/**
 * Gives the preload to a runner's workers, and to nothing that its tests start.
 * @param {RegExp} worker Matches one of a worker's arguments, with forward slashes, or of its variables.
 * @returns {void}
 */
function followWorkers(worker) {
  onSpawn((child) => {
    const { file, args, env } = child;
    const words = [...args.map((arg) => arg.replaceAll(path.sep, '/')), ...pairsOf(env)];
    if (file !== process.execPath || !words.some((word) => worker.test(word))) return child;
    return { file, args: [args[0], ownFlag, ...args.slice(1)], env: { ...env, ...replaced, ...inherited } };
  });
}

/**
 * Lets a function change the variables of all that this process starts, until it turns out to be a runner.
 * @param {(file: string, env: NodeJS.ProcessEnv) => NodeJS.ProcessEnv} change
 * @returns {void}
 */
function followChildren(change) {
  /** @type {(child: Child) => Child} */
  const changeChild = (child) => ({ ...child, env: change(child.file, child.env) });
  onSpawn(changeChild);
  const children = /** @type {any} */ (require('node:child_process'));
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    children[name] = new Proxy(children[name], {
      apply(start, self, [file, ...rest]) {
        if (prepare !== changeChild) return start.call(self, file, ...rest);
        const options = rest.find((each) => each && !Array.isArray(each));
        const env = change(file, envOf(pairsOf(options?.env ?? process.env)));
        return start.call(self, file, ...rest.filter(Array.isArray), { ...options, env });
      },
    });
  }
}

/** @returns {void} From now on, nothing that this process starts gets the preload. */
function stopPreloading() {
  prepare = undefined;
}

module.exports = { hidePreload, followChildren, followWorkers, inherited, ownFlag, ownOption, setForRunner, setting, unwrap, stopPreloading };

// Node's coverage passes over a script that has no file URL.
//# sourceURL=node:fixloop/options
