// The reporter that the probe adds to Playwright Test. playwright_listener.go interprets its records.
'use strict';

const { readFileSync } = require('node:fs');
const { bounded, emit, guarded } = require('./common.cjs');
const { isListing } = require('./unit.cjs');

const hookName = /\b(?:before|after)(?:All|Each)\b/;

/**
 * @param {any} test
 * @returns {any[]} The suites around a test, from its file inwards.
 */
function suitesOf(test) {
  const suites = [];
  for (let suite = test.parent; suite; suite = suite.parent) suites.unshift(suite);
  return suites.slice(2); // the root and the project
}

/**
 * @param {any} test
 * @returns {Record<string, unknown>}
 */
function describe(test) {
  const [file, ...groups] = suitesOf(test);
  const serial = [file, ...groups].findIndex((suite) => suite._parallelMode === 'serial');
  /** @type {(items: any[]) => string[]} */
  const titles = (items) => items.map(({ title }) => title).filter(Boolean);
  return {
    id: test.id,
    project: file.project()?.name,
    file: file.location.file,
    line: test.location.file === file.location.file ? test.location.line : 0,
    titles: titles([...groups, test]),
    series: serial < 0 ? undefined : titles(groups.slice(0, serial)),
    tags: test.tags,
    repeat: test.repeatEachIndex,
  };
}

/**
 * @param {any} error
 * @returns {Record<string, unknown>}
 */
function describeError({ message, value, stack, location, cause }) {
  return { message: bounded(message ?? value), stack: bounded(stack), location, cause: cause && describeError(cause) };
}

/**
 * @param {any} step
 * @returns {string | undefined} Which hook a step is. One with a title of its own shows that only in the source.
 */
function hookOf({ title, location }) {
  if (/^\w+ hook$/.test(title) || !location) return hookName.exec(title)?.[0];
  try {
    return hookName.exec(readFileSync(location.file, 'utf8').split('\n')[location.line - 1].slice(location.column - 1))?.[0];
  } catch {
    return undefined;
  }
}

/**
 * @param {any} step
 * @returns {Record<string, unknown>}
 */
function describeStep(step) {
  const { title, subtitle, category, location, error, steps } = step;
  const hook = category === 'hook' ? hookOf(step) : undefined;
  return { title, subtitle, category, hook, location, error: bounded(error?.message ?? error?.value), steps: steps.map(describeStep) };
}

/**
 * @param {any} test
 * @param {any} result
 * @returns {void}
 */
function attemptEnded(test, result) {
  const { status, retry, duration } = result;
  const data = {
    test: describe(test),
    status,
    expected: test.expectedStatus,
    retry,
    retries: test.retries,
    seconds: duration / 1000,
    annotations: test.annotations.map((/** @type {any} */ { type, description }) => ({ type, description: bounded(description) })),
  };
  const details = status !== test.expectedStatus && {
    errors: result.errors.map(describeError),
    steps: result.steps.map(describeStep),
    attachments: result.attachments.map((/** @type {any} */ { name, path }) => ({ name, path })),
    output: bounded([...result.stdout, ...result.stderr].join('')),
  };
  emit({ type: 'attempt', data: { ...data, ...details } });
}

module.exports = class Reporter {
  /** @type {any[]} */
  tests = [];

  constructor() {
    // A Playwright that a test starts must not report here.
    if (process.env.PW_TEST_REPORTER === __filename) delete process.env.PW_TEST_REPORTER;
  }

  /** @returns {boolean} */
  printsToStdio() {
    return false;
  }

  onBegin = guarded((/** @type {any} */ config, /** @type {any} */ suite) => {
    this.tests = suite.allTests();
    if (isListing) for (const test of this.tests) emit({ type: 'listed', test: { file: describe(test).file } });
    const focused = this.tests.flatMap((test) => [...suitesOf(test), test]).find((item) => item._only);
    emit({ type: 'begin', data: { tests: this.tests.length, only: focused?.location, setup: [config.globalSetup ?? []].flat() } });
  });

  onTestBegin = guarded((/** @type {any} */ test) => emit({ type: 'attempting', data: describe(test) }));

  onTestEnd = guarded(attemptEnded);

  onError = guarded((/** @type {any} */ error) => emit({ type: 'trouble', data: describeError(error) }));

  onEnd = guarded((/** @type {any} */ { status }) => {
    emit({ type: 'end', data: { status, unreached: this.tests.filter((test) => test.results.length === 0).map(describe) } });
  });
};
