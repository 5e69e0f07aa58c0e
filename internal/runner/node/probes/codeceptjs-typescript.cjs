// CodeceptJS runs TypeScript page objects and helpers as temporary files with no
// source map. This finds their true places by transpiling them again, with one.
'use strict';

const fs = require('node:fs');
const { SourceMap, createRequire } = require('node:module');
const { fileURLToPath } = require('node:url');
const { inherited } = require('./options.cjs');

const temporarySuffix = /(?:\.\d+\.\w+)?\.temp\.mjs$/;
const framePlace = /^(\s+at (?:async )?(?:.*? \()?)(.+?(?:\.temp\.mjs|\.ts))(?:\?[^\s:]*)?:(\d+):(\d+)/gm;

/**
 * The code that ran for each TypeScript file.
 * @type {Map<string, string>}
 */
const transpiled = new Map();

/** @type {Map<string, {lines: string[], map: InstanceType<typeof SourceMap>}>} */
const mapped = new Map();

/**
 * Keeps the temporary files' code, since they are deleted once they are loaded.
 * @returns {void}
 */
function keepTranspiled() {
  const { writeFileSync } = fs;
  fs.writeFileSync = (file, content, options) => {
    if (typeof file === 'string' && temporarySuffix.test(file)) transpiled.set(file.replace(temporarySuffix, '.ts'), String(content));
    writeFileSync(file, content, options);
  };
}

/**
 * @param {string} file
 * @returns {{lines: string[], map: InstanceType<typeof SourceMap>}}
 */
function transpile(file) {
  let result = mapped.get(file);
  if (!result) {
    const typescript = createRequire(`${inherited.FIXLOOP_NODE_CODECEPTJS}/`)('typescript');
    const compilerOptions = { module: typescript.ModuleKind.ESNext, target: typescript.ScriptTarget.ESNext, sourceMap: true };
    const { outputText, sourceMapText } = typescript.transpileModule(fs.readFileSync(file, 'utf8'), { compilerOptions });
    result = { lines: outputText.split(/\r?\n/), map: new SourceMap(JSON.parse(sourceMapText)) };
    mapped.set(file, result);
  }
  return result;
}

/**
 * @param {string} file
 * @param {number} line
 * @param {number} column
 * @returns {string} The place in the source, with line 0 if it cannot be told.
 */
function truePlace(file, line, column) {
  try {
    // CodeceptJS adds lines at the top, so the line is found again by its text.
    const ran = String(transpiled.get(file)).split(/\r?\n/).slice(0, line);
    const text = ran[line - 1];
    const { lines, map } = transpile(file);
    const index = lines.flatMap((each, i) => (each === text ? [i] : []))[ran.filter((each) => each === text).length - 1];
    /** @type {{originalLine?: number, originalColumn?: number}} */
    const { originalLine, originalColumn = 0 } = index === undefined ? {} : map.findEntry(index, column - 1);
    if (originalLine !== undefined) return `${file}:${originalLine + 1}:${originalColumn + 1}`;
  } catch {
    // the file is gone, or TypeScript has no such API
  }
  return `${file}:0:0`;
}

/**
 * @param {string} stack
 * @param {boolean} renamed Whether CodeceptJS has already put the source files' names on the temporary files' places.
 * @returns {string}
 */
function withTruePlaces(stack, renamed) {
  return stack.replace(framePlace, (frame, call, name, line, column) => {
    const ran = name.startsWith('file:') ? fileURLToPath(name) : name;
    const file = ran.replace(temporarySuffix, '.ts');
    return transpiled.has(file) && (renamed || file !== ran) ? call + truePlace(file, Number(line), Number(column)) : frame;
  });
}

module.exports = { keepTranspiled, withTruePlaces };
