// Turns what Vitest tells a reporter into records.
'use strict';

const path = require('node:path');
const { bounded, emit, guarded, thrown } = require('./common.cjs');
const { Output, emitCoverage, hookName, namer, task } = require('./unit.cjs');

/** @typedef {import('./unit.cjs').Test} Test */
/** @typedef {import('./common.cjs').Thrown} Thrown */

/** @type {(module: any) => Test} A file that is both run and type-checked has each of its tests twice. */
function scopeOf({ moduleId: file, project, task: { meta } }) {
  const isTypeChecked = meta?.typecheck && !/-d\.\w+$/.test(file);
  return { file, suite: [project.name, isTypeChecked && 'types'].filter(Boolean).join(', ') || undefined };
}

/** @type {(entity: any) => string[]} */
const titlesOf = (entity) => (entity.type === 'module' ? [] : [...titlesOf(entity.parent), entity.name]);

/** @type {(test: any) => string} What a name filter is matched with. For a type test that starts with its file. */
const filteredAs = (test) => [...(test.task.meta?.typecheck ? [test.module.task.name] : []), ...titlesOf(test)].join(' ');

/**
 * Vitest has already printed the compared values.
 * @param {any} error
 * @param {string} [during]
 * @returns {Thrown}
 */
function describe(error, during) {
  const compared = error?.diff ? { expected: bounded(error.expected), actual: bounded(error.actual), diff: bounded(error.diff) } : {};
  const [place] = error?.name === 'TypeCheckError' ? (error.stacks ?? []) : [];
  const stack = place && { stack: `    at ${place.file}:${place.line}:${place.column}` }; // its own is empty
  return { ...thrown(error), expected: undefined, actual: undefined, ...compared, ...stack, during };
}

/**
 * @param {any} entity A test, suite or module.
 * @param {string[]} types
 * @returns {string | undefined} The hook of those types that began and did not pass.
 */
function failedHook(entity, types) {
  const type = types.find((each) => ['run', 'fail'].includes(entity.task.result?.hooks?.[each]));
  return type && (entity.type === 'test' ? `a ${type} hook` : hookName(type, titlesOf(entity)));
}

/** @type {(error: any) => boolean} */
const isDeath = (error) => /Worker exited unexpectedly|^\[vitest-pool|^Channel closed/.test(error.message);

/** What Vitest itself holds against a suite. */
const ownComplaint = /^(?:No test found in suite|Obsolete snapshots found|\[Vitest\] Unexpected \.only)/;

class Reporter {
  /** @type {any} */
  vitest;
  /** Each test of the unfinished modules, with whether it was meant to run. @type {Map<string, {test: Test, due: boolean, told?: boolean}>} */
  declared = new Map();
  /** @type {Map<string, Output>} */
  printed = new Map();
  /** @type {Set<string>} */
  settled = new Set();
  /** The files that a line number narrows. @type {Set<string>} */
  narrowed = new Set();
  /** Results come in batches, which are written as one. @type {Record<string, unknown>[]} */
  batch = [];
  empty = false;

  /** @returns {void} No reporter is told of an error in globalSetup. */
  watchGlobalSetup() {
    const setUp = this.vitest.initializeGlobalSetup?.bind(this.vitest);
    /** @type {(...args: unknown[]) => Promise<unknown>} */
    this.vitest.initializeGlobalSetup = (...args) =>
      setUp(...args).catch((/** @type {unknown} */ error) => {
        emit({ type: 'failure', errors: [describe(error, 'globalSetup')] }, { type: 'run-ended' });
        throw error;
      });
  }

  onTestRunStart = guarded((/** @type {any[]} */ specifications) => {
    if (task === 'list') {
      emit(...specifications.map(({ moduleId }) => ({ type: 'listed', test: { file: moduleId } })), { type: 'run-ended' });
      process.exit(0);
    }
    this.empty = specifications.length === 0;
    this.narrowed = new Set(specifications.filter(({ testLines }) => testLines?.length).map(({ moduleId }) => moduleId));
    emit({ type: 'run-started' });
  });

  onTestModuleQueued = guarded((/** @type {any} */ module) => emit({ type: 'file-started', test: scopeOf(module) }));

  onTestModuleCollected = guarded((/** @type {any} */ module) => {
    const name = namer(scopeOf(module));
    for (const each of module.children.allTests()) {
      let due = true;
      for (let entity = each; entity; entity = entity.parent) due &&= !['skip', 'todo'].includes(entity.task.mode);
      const test = { ...name(titlesOf(each)), line: each.location?.line };
      if (each.task.meta?.typecheck) test.selector = filteredAs(each);
      this.declared.set(each.id, { test, due });
    }
  });

  onUserConsoleLog = guarded((/** @type {any} */ { taskId, content }) => {
    if (!this.declared.has(taskId)) return;
    if (!this.printed.has(taskId)) this.printed.set(taskId, new Output());
    this.printed.get(taskId)?.add(content);
  });

  onTestCaseReady = guarded((/** @type {any} */ each) => {
    const known = this.declared.get(each.id);
    if (known?.due) this.batch.push({ type: 'test-started', test: known.test });
  });

  onTestCaseResult = guarded((/** @type {any} */ each) => {
    const known = this.declared.get(each.id);
    if (!known) return;
    this.batch.push(this.result(each));
    known.told = each.result().state !== 'failed'; // a failure is told again, once all its output has come
  });

  onTaskUpdate = () => emit(...this.batch.splice(0));

  onTestModuleEnd = guarded((/** @type {any} */ module) => this.settle(module));

  /** @type {(each: any) => Record<string, unknown>} */
  result(each) {
    const { test, due } = this.declared.get(each.id) ?? {};
    const { state, errors = [], note } = each.result();
    const record = { type: 'test-ended', test, seconds: (each.diagnostic()?.duration ?? 0) / 1000 };
    if (state === 'passed' && !each.diagnostic()?.flaky) return { ...record, status: state };
    if (state === 'passed' || state === 'failed') {
      const during = failedHook(each, ['beforeEach', 'afterEach']);
      const described = errors.map((/** @type {unknown} */ error) => describe(error, during));
      return { ...record, status: state, flaky: state === 'passed', errors: described, output: this.printed.get(each.id)?.text };
    }
    if (due && !each.task.result?.pending) return { ...record, status: 'not-run' };
    if (each.task.mode === 'todo') return { ...record, status: 'skipped', label: 'incomplete' };
    const matches = this.vitest.config.testNamePattern?.test(filteredAs(each)) ?? true;
    return { ...record, status: due || (matches && !this.narrowed.has(each.module.moduleId)) ? 'skipped' : 'excluded', text: note };
  }

  /** @type {(module: any, death?: unknown) => void} */
  settle(module, death) {
    if (this.settled.has(module.id)) return;
    this.settled.add(module.id);
    const scope = scopeOf(module);
    const tests = [...module.children.allTests()];
    if (tests.some((each) => !this.declared.has(each.id))) this.onTestModuleCollected(module);
    if (death) this.batch.push({ type: 'file-ended', test: scope, errors: [describe(death, 'exit')] });
    if (tests.some((each) => each.task.mode === 'skip')) this.batch.push({ type: 'focused', test: scope });
    for (const each of tests) {
      if (!this.declared.get(each.id)?.told) this.batch.push(this.result(each));
      this.declared.delete(each.id);
      this.printed.delete(each.id);
    }
    for (const suite of [module, ...module.children.allSuites()]) {
      const during = failedHook(suite, ['beforeAll', 'afterAll']) ?? (tests.length > 0 ? 'a hook' : 'load');
      for (const error of suite.errors()) {
        const fromNoHook = during === 'a hook' && (ownComplaint.test(error.message) || error.name === 'TypeCheckError');
        this.batch.push({ type: 'failure', test: scope, errors: [describe(error, fromNoHook ? undefined : during)] });
      }
    }
    this.batch.push({ type: 'file-ended', test: scope });
    this.onTaskUpdate();
  }

  /** @type {(map: any) => Promise<void>} */
  async onCoverage(map) {
    if (task === 'total' || (task === 'each' && !(await this.emitCoverageOfEach()))) emitCoverage(map);
  }

  /**
   * Has the provider convert what it kept of each test file, one at a time.
   * @returns {Promise<boolean>} False for a provider that keeps them in another way.
   */
  async emitCoverageOfEach() {
    const provider = this.vitest.coverageProvider;
    const all = provider?.coverageFiles;
    if (!(all instanceof Map)) return false;
    for (const [project, environments] of all) {
      for (const [environment, files] of Object.entries(environments)) {
        for (const [file, kept] of Object.entries(files)) {
          provider.coverageFiles = new Map([[project, { [environment]: { [file]: kept } }]]);
          const suite = typeof project === 'string' ? project : '';
          const { root } = this.vitest.getProjectByName(suite).config;
          emitCoverage(await provider.generateCoverage({ allTestsRun: false }), { file: path.resolve(root, file), suite });
        }
      }
    }
    provider.coverageFiles = all;
    return true;
  }

  onTestRunEnd = guarded((/** @type {any[]} */ modules, /** @type {any[]} */ unhandled, /** @type {string} */ reason) => {
    // Vitest does not say whose worker has died, but that file never ends.
    const unfinished = modules.filter((module) => !this.settled.has(module.id));
    const deaths = unhandled.filter(isDeath);
    const placed = unfinished.length === deaths.length;
    for (const [index, module] of unfinished.entries()) this.settle(module, placed ? deaths[index] : undefined);
    const { bail, dangerouslyIgnoreUnhandledErrors: ignored } = this.vitest.config;
    for (const error of unhandled) {
      if (placed && isDeath(error)) continue;
      const during = isDeath(error) ? 'exit' : undefined;
      emit({ type: ignored ? 'ignored' : 'failure', test: { file: error.VITEST_TEST_PATH }, errors: [describe(error, during)] });
    }
    if (reason !== 'interrupted' || bail) emit({ type: 'run-ended', empty: this.empty, bailed: bail > 0 && reason !== 'passed' });
  });
}

module.exports = { Reporter };
