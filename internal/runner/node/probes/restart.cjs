// Once NODE_OPTIONS is set, Node passes over the options in its own env and config files. This gives them back.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const { inherited, ownFlag } = require('./options.cjs');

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
 * Starts this process again with the preload as a flag, if its files have options.
 * @param {boolean} isRunner Before Node 22.15 the new process is a child, which a signal to this one would miss. Only a runner is worth that.
 * @returns {void}
 */
function restoreFileOptions(isRunner) {
  if (process.send || !hasFileOptions()) return;
  const args = [ownFlag, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, ...inherited };
  if (process.platform !== 'win32') process.execve?.(process.execPath, [process.execPath, ...args], env);
  if (!isRunner) return;
  const { status, signal } = require('node:child_process').spawnSync(process.execPath, args, { env, stdio: 'inherit' });
  if (signal) process.kill(process.pid, signal);
  process.exit(status ?? 1);
}

module.exports = { configText, restoreFileOptions };

// Node's coverage passes over a script that has no file URL.
//# sourceURL=node:fixloop/restart
