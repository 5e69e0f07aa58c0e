// Keeps the preload's place in NODE_OPTIONS from changing what the project's own processes get.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');

const preload = path.join(__dirname, 'preload.cjs');
/** As session.go spells it. */
const ownOption = `--require ${JSON.stringify(preload)}`;
/** The same on a command line. */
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

/** @returns {string | undefined} The NODE_OPTIONS of the last --env-file that has any. */
function envFileOptions() {
  const { parseEnv } = require('node:util');
  const words = process.execArgv.flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  const files = words.filter((file, at) => /^--env[-_]file/.test(words[at - 1]) && existsSync(file));
  return Object.assign({}, ...files.map((file) => parseEnv?.(readFileSync(file, 'utf8')))).NODE_OPTIONS;
}

/**
 * Runs this command again in place of this process.
 * @param {string[]} flags
 * @param {string} [options] Its NODE_OPTIONS.
 * @returns {never}
 */
function restart(flags, options) {
  const args = [...flags, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, NODE_OPTIONS: options };
  const { status, signal } = require('node:child_process').spawnSync(process.execPath, args, { env, stdio: 'inherit' });
  if (signal) process.kill(process.pid, signal);
  return process.exit(status ?? 1);
}

/** @returns {void} Once NODE_OPTIONS is set, Node passes over the options in its config file and env files. */
function restoreFileOptions() {
  if (process.env.NODE_OPTIONS !== ownOption || process.send) return;
  // The config's format differs between versions, so Node is left to read it. Workers inherit the flag.
  if (process.execArgv.some((flag) => /^--[\w-]*config[-_]file/.test(flag))) restart([ownFlag]);
  const options = envFileOptions();
  if (options) restart([], `${options} ${ownOption}`);
}

module.exports = { ownFlag, restoreFileOptions, withdraw };

// Node's coverage passes over a script that has no file URL.
//# sourceURL=node:fixloop/options
