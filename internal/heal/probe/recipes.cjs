// Asks a CodeceptJS project's heal recipes about the step that failed a test. It runs none of their snippets.
'use strict';

const { pathToFileURL } = require('node:url');

const timeLimit = 120_000; // a recipe may call a model
const longestSnippet = 100_000;
const check = /^(?:see|dontSee|wait|grab|assert|expect)/;

/**
 * @param {string} lib
 * @param {string} name
 * @returns {Promise<any>} A module of the CodeceptJS that is running.
 */
async function load(lib, name) {
  return (await import(pathToFileURL(`${lib}/${name}.js`).href)).default;
}

/**
 * CodeceptJS's queue of steps has stopped by now, so a recipe's `prepare` gets an I that calls the helpers itself.
 * @param {any} container
 * @returns {unknown}
 */
function directSupport(container) {
  /** @type {(target: object, method: string | symbol) => unknown} */
  const get = (_target, method) => {
    const helper = Object.values(container.helpers()).findLast((each) => typeof each[method] === 'function');
    return helper?.[method].bind(helper);
  };
  const actor = new Proxy({}, { get });
  return new Proxy({}, { get: (_target, name) => (name === 'I' ? actor : container.support(name)) });
}

/**
 * @param {any} heal
 * @param {any} container
 * @param {Record<string, any>} context
 * @returns {Promise<Record<string, unknown>[]>} What each recipe offers, in the order of their priorities.
 */
async function ask(heal, container, context) {
  const method = context.step.title ?? context.step.name;
  const offers = [];
  /** @type {[string, any][]} */
  const recipes = Object.entries(heal.recipes);
  for (const [recipe, { steps, grep, prepare, fn }] of recipes.sort(([, a], [, b]) => a.priority - b.priority)) {
    if ((steps && !steps.includes(method)) || (grep && heal.contextName && !new RegExp(grep).test(heal.contextName))) continue;
    try {
      for (const [name, make] of Object.entries(prepare ?? {})) context[name] ??= await make?.(directSupport(container));
      for (const snippet of [await fn(context)].flat()) {
        offers.push(typeof snippet === 'string' ? { recipe, code: snippet.slice(0, longestSnippet) } : { recipe, gave: typeof snippet });
      }
    } catch (error) {
      offers.push({ recipe, error: String(error) });
    }
  }
  return offers;
}

/**
 * @param {string} lib
 * @param {(record: Record<string, unknown>) => void} tell
 * @returns {Promise<void>}
 */
async function listen(lib, tell) {
  // The other modules import each other, so loading one of them first would change their order.
  const event = await load(lib, 'event');
  /**
   * The step that first failed with each error. Those queued behind it fail with it too.
   * @type {Map<unknown, any>}
   */
  const blamed = new Map();
  event.dispatcher.on(event.step.failed, (/** @type {any} */ step, /** @type {unknown} */ error) => blamed.has(error) || blamed.set(error, step));

  event.dispatcher.once(event.suite.before, async () => {
    const [heal, container, recorder] = await Promise.all(['heal', 'container', 'recorder'].map((name) => load(lib, name)));
    // Added this late, it runs after the page has been saved.
    event.dispatcher.on(event.test.failed, (/** @type {any} */ test, /** @type {unknown} */ error) => {
      const step = blamed.get(error);
      blamed.clear();
      const method = step?.title ?? step?.name;
      if (!step || check.test(method) || Object.keys(heal.recipes).length === 0) return;
      const context = { test, step, error, prevSteps: test.steps?.slice(0, Math.max(test.steps.indexOf(step), 0)) ?? [] };
      const task = async () => {
        /** @type {NodeJS.Timeout | undefined} */
        let timer;
        const late = new Promise((resolve) => (timer = setTimeout(resolve, timeLimit, [{ recipe: '', error: 'the recipes took too long' }])));
        const offers = await Promise.race([ask(heal, container, context), late]);
        clearTimeout(timer);
        tell({ type: 'offers', file: test.file, test: test.title, method, offers });
      };
      recorder.add('ask the heal recipes', task, true, false);
    });
  });
}

module.exports = { listen };
