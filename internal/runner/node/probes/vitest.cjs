// The probe for Vitest. It adds a reporter by flag, and brings back the configured ones that the flag displaces.
'use strict';

const { createRequire } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { emit, hasFlag } = require('./common.cjs');
const { withdraw } = require('./options.cjs');
const { task } = require('./unit.cjs');

const runsNoTests = ['--help', '-h', '--version', '-v', '--clearCache', '--listTags', '--standalone'];

/** @type {(args: string[]) => boolean} */
exports.runsTests = (args) => !hasFlag(args, runsNoTests) && !['list', 'init', 'bench', 'complete'].includes(args[0]);

/** @type {(entry: string) => void} */
exports.main = (entry) => {
  withdraw(); // the reporter hears of all that the workers do
  const covers = task === 'total' || task === 'each';
  const turnedOff = covers ? process.argv.indexOf('--coverage.enabled=false') : -1;
  if (turnedOff >= 0) process.argv.splice(turnedOff, 1);
  const args = process.argv.slice(2);
  const displaces = !hasFlag(args, ['--reporter', '--reporters']);
  const coversAnyway = args.some((arg) => /^--coverage(?:\.enabled)?(?:=true)?$/.test(arg));
  const added = [`--reporter=${path.join(__dirname, 'vitest-reporter.mjs')}`];
  if (!hasFlag(args, ['--run'])) added.push('--run'); // a second one is an error
  if (covers && !coversAnyway) added.push('--coverage.enabled');
  if (covers && !coversAnyway && !hasFlag(args, ['--coverage.reportsDirectory'])) {
    added.push(`--coverage.reportsDirectory=${path.join(__dirname, `coverage-${process.pid}`)}`);
  }
  const end = process.argv.indexOf('--', 2);
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);

  const { Reporter } = require('./vitest-events.cjs');
  class Installed extends Reporter {
    /** @type {(vitest: any) => Promise<void>} */
    async onInit(vitest) {
      this.vitest = vitest;
      this.watchGlobalSetup();
      const wanted = coversAnyway || (turnedOff < 0 && vitest.vite.config.test?.coverage?.enabled);
      if (covers && !wanted) quietenCoverage(vitest);
      if (displaces) await restoreReporters(vitest, entry);
    }
  }
  Object.defineProperty(globalThis, Symbol.for('fixloop.vitest.reporter'), { value: Installed });
};

/**
 * Keeps coverage that only fixloop asked for from failing the run or writing reports.
 * @param {any} vitest
 * @returns {void}
 */
function quietenCoverage(vitest) {
  Object.assign(vitest.config.coverage, { reporter: [], thresholds: undefined });
}

/**
 * Builds the reporters that the config names, as Vitest would have.
 * @param {any} vitest
 * @param {string} entry
 * @returns {Promise<void>}
 */
async function restoreReporters(vitest, entry) {
  const configured = [vitest.vite.config.test?.reporters ?? []].flat();
  if (configured.length === 0) configured.push('default', ...(process.env.GITHUB_ACTIONS === 'true' ? ['github-actions'] : []));
  /** @type {(name: string) => Promise<any>} */
  const load = (name) => import(pathToFileURL(createRequire(entry).resolve(name)).href);
  const builtIn = (await load('./dist/node.js')).ReportersMap ?? (await load('./dist/reporters.js')).ReportersMap;
  if (!builtIn) return emit({ type: 'error', text: 'fixloop cannot follow this version of vitest: its reporters were not found' });

  for (const each of configured) {
    const [name, options = {}] = [each].flat();
    let reporter = each;
    if (typeof name === 'string') {
      const module = name === 'html' ? '@vitest/ui/reporter' : name.startsWith('.') ? path.resolve(vitest.config.root, name) : name;
      const Class = builtIn[name] ?? (await vitest.import(module)).default;
      reporter = new Class(options);
    }
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}
