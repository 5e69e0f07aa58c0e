// Gets coverage from Vitest's own provider.
'use strict';

const path = require('node:path');
const { emitCoverage, cover } = require('./unit.cjs');

/**
 * Turns coverage on where only fixloop wants it, in a way that neither fails the run nor writes to the project.
 * A flag would hide whether the config wants it too.
 * @param {any} vitest
 * @returns {void}
 */
function enableCoverage(vitest) {
  if (!cover || vitest.config.coverage.enabled) return;
  const reportsDirectory = path.join(__dirname, `coverage-${process.pid}`);
  const exclude = [...vitest.config.coverage.exclude, ...vitest.config.include]; // Vitest 2 adds these only when told at its start
  for (const { config } of [vitest, ...vitest.projects]) {
    Object.assign(config.coverage, { enabled: true, reportsDirectory, exclude, reporter: [], thresholds: undefined });
  }
}

/** @type {(vitest: any, map: any) => Promise<void>} */
async function recordCoverage(vitest, map) {
  if (cover === 'each' && keepsEachFile(vitest.coverageProvider)) await recordEachFile(vitest);
  else if (cover) emitCoverage(map);
}

/** @type {(provider: any) => boolean} Vitest 2.0 keeps lists, without the names of the test files. */
const keepsEachFile = ({ coverageFiles }) => coverageFiles instanceof Map && ![...coverageFiles.values()].some(({ ssr }) => Array.isArray(ssr));

/** @type {(vitest: any) => Promise<void>} Has the provider convert what it kept of each test file, one at a time. */
async function recordEachFile(vitest) {
  const provider = vitest.coverageProvider;
  const all = provider.coverageFiles;
  for (const [project, environments] of all) {
    for (const [environment, files] of Object.entries(environments)) {
      for (const [file, kept] of Object.entries(files)) {
        provider.coverageFiles = new Map([[project, { [environment]: { [file]: kept } }]]);
        const suite = typeof project === 'string' ? project : '';
        const { root } = vitest.getProjectByName(suite).config;
        emitCoverage(await provider.generateCoverage({ allTestsRun: false }), { file: path.resolve(root, file), suite });
      }
    }
  }
  provider.coverageFiles = all;
}

module.exports = { enableCoverage, recordCoverage };
