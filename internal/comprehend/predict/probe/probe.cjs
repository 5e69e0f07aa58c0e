// Records what calls return. It is copied beside the code under test.
'use strict';

const { appendFileSync } = require('node:fs');
const { types } = require('node:util');
const { runInNewContext } = require('node:vm');

const throws = '"throws":true';

/**
 * Shows as JSON what JSON has no form for.
 * @param {string} _key
 * @param {unknown} value
 * @returns {unknown}
 */
function plain(_key, value) {
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (typeof value === 'bigint') return Number(value);
  if (types.isMap(value)) return Object.fromEntries(value);
  if (types.isSet(value)) return [...value];
  return value;
}

/**
 * @param {() => unknown} call
 * @returns {Promise<string>} Empty if the call hangs, or its result cannot be shown.
 */
async function outcome(call) {
  let result;
  try {
    // Nothing else can interrupt a loop that never yields.
    result = await runInNewContext('call()', { call }, { timeout: 2000 });
  } catch (error) {
    return Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? '' : throws;
  }
  try {
    const text = JSON.stringify(result ?? null, plain);
    return text === undefined ? '' : `"returns":${text}`;
  } catch {
    return '';
  }
}

/**
 * Makes each call twice, and writes a line for those that end alike.
 * @param {(() => unknown)[]} calls
 * @returns {Promise<void>}
 */
async function record(calls) {
  for (const [index, call] of calls.entries()) {
    const first = await outcome(call);
    if (first !== '' && first === (await outcome(call))) {
      appendFileSync(String(process.env.FIXLOOP_OUTPUT), `{"call":${index},${first}}\n`);
    }
  }
}

exports.fixloopRecord = record;
