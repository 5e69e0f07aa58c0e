// Keeps the preload's place in NODE_OPTIONS from changing what the project's own processes get.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');

const preload = path.join(__dirname, 'preload.cjs');
/** As session.go spells it. */
const ownOption = `--require ${JSON.stringify(preload)}`;
/** The same on the command line of a process that was started again. */
const ownFlag = `--require=${preload}`;

/**
 * Takes the preload from what this process starts.
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
function withdraw(env = process.env) {
  const rest = env.NODE_OPTIONS?.replace(ownOption, '').trim();
  if (rest) env.NODE_OPTIONS = rest;
  else delete env.NODE_OPTIONS;
}

/**
 * Gives the preload to what this process starts.
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
function rejoin(env = process.env) {
  if (!env.NODE_OPTIONS?.includes(ownOption)) env.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ''} ${ownOption}`.trim();
}

/** @returns {void} For a program that sets NODE_OPTIONS only if it is not set, and then spawns a command. */
function withdrawUntilSpawn() {
  const children = /** @type {any} */ (require('node:child_process'));
  const { spawn } = children;
  withdraw();
  children.spawn = (/** @type {any[]} */ ...args) => {
    rejoin(args.at(-1)?.env);
    return spawn(...args);
  };
}

/** @returns {boolean} Whether node's flags name a config file, or an env file that may set NODE_OPTIONS. */
function hasFileOptions() {
  const words = process.execArgv.flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  const envFiles = words.filter((file, at) => /^--env[-_]file/.test(words[at - 1]) && existsSync(file));
  return words.some((word) => /^--[\w-]*config[-_]file$/.test(word)) || envFiles.some((file) => readFileSync(file).includes('NODE_OPTIONS'));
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
  withdraw(env);
  if (process.platform !== 'win32') process.execve?.(process.execPath, [process.execPath, ...args], env);
  if (!isRunner) return;
  const { status, signal } = require('node:child_process').spawnSync(process.execPath, args, { env, stdio: 'inherit' });
  if (signal) process.kill(process.pid, signal);
  process.exit(status ?? 1);
}

module.exports = { rejoin, restoreFileOptions, withdraw, withdrawUntilSpawn };

// Node's coverage passes over a script that has no file URL.
//# sourceURL=node:fixloop/options
