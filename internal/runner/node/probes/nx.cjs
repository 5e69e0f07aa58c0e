// Up to Nx 23, a task may be an executor, which calls Jest or Vitest through its API in a process of Nx's.
'use strict';

const { createRequire } = require('node:module');
const path = require('node:path');
const { emit, guarded, launched, onRequire, startup } = require('./common.cjs');

const executor = /\/@n(?:x|rwl)\/(?:jest|vite|vitest)\/.*\/(jest|vitest)\.impl(?:\.js)?$/;

/** @type {(options: Record<string, unknown>) => string[]} Both runners take each of their options as a flag. */
function flagsOf(options) {
  return Object.entries(options).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => `--${name}=${typeof each === 'object' ? JSON.stringify(each) : each}`),
  );
}

/** @type {(file: string) => string} */
const relative = (file) => path.relative(process.cwd(), file) || '.';

/** @type {(file: string) => void} Called before the executor, and so Jest, is loaded. */
function followJest(file) {
  const entry = createRequire(file).resolve('jest/bin/jest');
  launched('jest', []);
  require('./jest.cjs').main(entry, ({ _: operands, ...options }, [config]) => {
    // A batch selects among the projects of the workspace's own config.
    const own = options.selectProjects ? undefined : relative(config);
    const args = [...operands, ...flagsOf({ ...options, config: options.config ?? own })];
    emit({ type: 'launched', data: { ...startup(entry, args), flags: [] } });
  });
}

/** @type {(execute: (...args: unknown[]) => Promise<unknown>) => unknown} Nx kills a batch that has done its work. */
function followingBatch(execute) {
  return async (/** @type {unknown[]} */ ...args) => {
    const results = await execute(...args);
    emit({ type: 'exited', exit: 0 });
    return results;
  };
}

/** @type {(file: string, execute: (options: any, context: any) => AsyncIterable<unknown>) => unknown} */
function followingVitest(file, execute) {
  /** @type {(options: any, context: any) => AsyncGenerator<unknown, unknown>} */
  return async function* followAndExecute(options, context) {
    const entry = path.join(createRequire(file).resolve('vitest/package.json'), '../vitest.mjs');
    const root = path.resolve(context.root, context.projectsConfigurations.projects[context.projectName].root);
    const config = options.configFile && path.relative(root, path.resolve(context.root, options.configFile));
    const nxOnly = { configFile: undefined, testFiles: undefined, reportsDirectory: undefined, runMode: undefined };
    const args = ['run', ...(options.testFiles ?? []), ...flagsOf({ root: relative(root), config, ...options, ...nxOnly })];
    launched('vitest', args);
    await require('./vitest.cjs').follow(entry);
    return yield* execute(options, context);
  };
}

/** @returns {void} */
exports.followExecutors = () => {
  /** @type {(request: string) => string | undefined} */
  const runnerOf = (request) => executor.exec(request.replaceAll(path.sep, '/'))?.[1];
  onRequire(
    (request, loaded) => {
      if (runnerOf(request) === 'jest') return Object.create(loaded, { batchJest: { value: followingBatch(loaded.batchJest) } });
      if (runnerOf(request) !== 'vitest' || process.env.FIXLOOP_INSIDE) return undefined;
      return { default: followingVitest(request, loaded.default) };
    },
    guarded((request) => runnerOf(request) === 'jest' && !process.env.FIXLOOP_INSIDE && followJest(request)),
  );
};
