// Keeps the preload's place in NODE_OPTIONS from changing what the project's own processes get.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');

const preload = path.join(__dirname, 'preload.cjs');
/** As session.go spells it. */
const ownOption = `--require ${JSON.stringify(preload)}`;
/** The same on the command line of a process that was started again. */
const ownFlag = `--require=${preload}`;

/** Whether the preload is out of process.env, and still meant for what this process starts. */
let isHidden = false;

/** @type {(env: NodeJS.ProcessEnv) => void} */
function removeFrom(env) {
  const rest = env.NODE_OPTIONS?.replace(ownOption, '').trim();
  if (rest) env.NODE_OPTIONS = rest;
  else delete env.NODE_OPTIONS;
}

/** @type {(options?: string) => string} */
const withPreload = (options = '') => (options.includes(ownOption) ? options : `${options} ${ownOption}`.trim());

/**
 * Takes the preload from what this process starts.
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
function withdraw(env = process.env) {
  isHidden = false;
  removeFrom(env);
}

/** @returns {void} Gives the preload to what this process starts. */
function rejoin() {
  process.env.NODE_OPTIONS = withPreload(process.env.NODE_OPTIONS);
}

/** @type {(options?: {env?: NodeJS.ProcessEnv}) => object} The options of a process, with the preload. Node reads inherited variables too. */
function preloading(options) {
  const env = options?.env ?? process.env;
  return { ...options, env: Object.create(env, { NODE_OPTIONS: { value: withPreload(env.NODE_OPTIONS), enumerable: true } }) };
}

/** @returns {void} Loaders of env files set NODE_OPTIONS only if it is not set. So it is not, until a process is spawned. */
function hideFromLoaders() {
  if (process.env.NODE_OPTIONS !== ownOption) return;
  removeFrom(process.env);
  isHidden = true;
  const children = /** @type {any} */ (require('node:child_process'));
  const { prototype } = children.ChildProcess;
  const { spawn } = prototype;
  /** @type {(options: {envPairs?: string[]}) => unknown} All that is started without waiting comes through here. */
  prototype.spawn = function spawnWithPreload(options) {
    if (!isHidden || !options.envPairs) return spawn.call(this, options);
    const name = 'NODE_OPTIONS=';
    const given = options.envPairs.find((pair) => pair.startsWith(name));
    const envPairs = [...options.envPairs.filter((pair) => pair !== given), name + withPreload(given?.slice(name.length))];
    return spawn.call(this, { ...options, envPairs });
  };
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    const start = children[name];
    children[name] = (/** @type {string} */ file, /** @type {any[]} */ ...rest) => {
      if (!isHidden) return start(file, ...rest);
      return start(file, ...rest.filter(Array.isArray), preloading(rest.find((each) => each && !Array.isArray(each))));
    };
  }
}

/** @type {(flag: RegExp) => string[]} The files that a flag names. Node looks for these flags among its program's arguments too. */
function filesOf(flag) {
  const words = [...process.execArgv, ...process.argv.slice(2)].flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  return words.filter((file, at) => flag.test(words[at - 1]) && existsSync(file));
}

/** @returns {string} The text of Node's own config file, if its flags name one. */
function configText() {
  const usesDefault = process.execArgv.some((flag) => /^--[\w-]*default[-_]config[-_]file$/.test(flag)) && existsSync('node.config.json');
  const [file = usesDefault && 'node.config.json'] = filesOf(/^--experimental[-_]config[-_]file$/);
  return file ? readFileSync(file, 'utf8') : '';
}

/** @returns {boolean} Whether node's flags name a config file, or an env file that may set NODE_OPTIONS. */
function hasFileOptions() {
  return configText() !== '' || filesOf(/^--env[-_]file/).some((file) => readFileSync(file).includes('NODE_OPTIONS'));
}

/**
 * Once NODE_OPTIONS is set, Node passes over the options in its own files. This starts it again without the variable.
 * @param {boolean} isRunner Before Node 22.15 the new process is a child, which a signal to this one would miss. Only a runner is worth that.
 * @returns {void}
 */
function restoreFileOptions(isRunner) {
  if (process.execArgv.includes(ownFlag)) {
    process.execArgv = process.execArgv.filter((flag) => flag !== ownFlag);
    return rejoin();
  }
  if (process.env.NODE_OPTIONS !== ownOption || process.send || !hasFileOptions()) return;
  const args = [ownFlag, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env };
  removeFrom(env);
  if (process.platform !== 'win32') process.execve?.(process.execPath, [process.execPath, ...args], env);
  if (!isRunner) return;
  const { status, signal } = require('node:child_process').spawnSync(process.execPath, args, { env, stdio: 'inherit' });
  if (signal) process.kill(process.pid, signal);
  process.exit(status ?? 1);
}

module.exports = { configText, hideFromLoaders, rejoin, restoreFileOptions, withdraw };

// Node's coverage passes over a script that has no file URL.
//# sourceURL=node:fixloop/options
