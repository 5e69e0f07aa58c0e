// What the browser probes share: saving the page of a failed test, and noticing typed passwords.
'use strict';

const { writeFileSync } = require('node:fs');
const path = require('node:path');
const { emit } = require('./common.cjs');

// Tests replace the timers.
const { setTimeout, clearTimeout } = globalThis;

// A page that shows a dialog or is stuck in a loop never answers.
const captureTimeout = 10_000;
const questionTimeout = 2000;

const passwordWords = /pass(?:word|wd|code|phrase|wort)|\bpass\b|pwd|secret/i;

/** @type {Set<string>} */
const secrets = new Set();

/**
 * @param {unknown} value
 * @returns {void}
 */
function keepSecret(value) {
  if (typeof value !== 'string' || value === '' || secrets.has(value)) return;
  secrets.add(value);
  emit({ type: 'secret', text: value });
}

/**
 * Keeps what is typed secret if the field's locator speaks of a password.
 * @param {string} locator
 * @param {unknown} value
 * @returns {void}
 */
function typedInto(locator, value) {
  if (passwordWords.test(locator)) keepSecret(value);
}

/**
 * Asks something of a page or frame without it showing among the test's steps.
 * @template Answer
 * @param {any} owner
 * @param {number} timeout
 * @param {() => Promise<Answer>} question
 * @returns {Promise<Answer | undefined>} Nothing if the page is gone or does not answer.
 */
async function quietly(owner, timeout, question) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  try {
    const answer = owner._wrapApiCall ? owner._wrapApiCall(question, { internal: true }) : question();
    return await Promise.race([answer, new Promise((resolve) => (timer = setTimeout(resolve, timeout)))]);
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Runs in the page.
 * @returns {boolean}
 */
function passwordHasFocus() {
  let field = /** @type {any} */ (globalThis).document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  return field?.type === 'password' || /password/.test(field?.autocomplete ?? '');
}

/** @type {WeakSet<object>} */
const watched = new WeakSet();

/** @type {any} */
let latest;

const typingMethods = new Set(['fill', 'type', 'keyboardType', 'keyboardInsertText']);

/**
 * Follows the messages of a Playwright page's connection, to see which page is in use and what
 * goes into password fields. A wrapper any higher up would be taken for the test's own frame.
 * @param {any} page
 * @returns {void}
 */
function watch(page) {
  latest = page;
  const connection = page._connection;
  if (watched.has(connection)) return;
  watched.add(connection);
  const send = connection.sendMessageToServer.bind(connection);
  /** @type {(target: any, method: string, params: any, ...rest: unknown[]) => Promise<unknown>} */
  connection.sendMessageToServer = (target, method, params, ...rest) => {
    if (target._type === 'Frame') latest = target.page() ?? latest;
    if (!typingMethods.has(method)) return send(target, method, params, ...rest);
    const text = params.value ?? params.text;
    typedInto(params.selector ?? '', text);
    return afterTyping(send(target, method, params, ...rest), target, text);
  };
}

/** @returns {any} The watched page that was last opened or used, unless it has closed. */
function latestPage() {
  return latest?.isClosed() ? undefined : latest;
}

/**
 * @param {Promise<unknown>} typing
 * @param {any} target A page, a frame or an element.
 * @param {string} text
 * @returns {Promise<unknown>}
 */
async function afterTyping(typing, target, text) {
  const result = await typing;
  if (text && !secrets.has(text) && (await quietly(target, questionTimeout, () => target.evaluate(passwordHasFocus)))) keepSecret(text);
  return result;
}

/**
 * Runs in the page. The HTML has open shadow roots and a mark on what styles hide,
 * and has neither scripts nor the values of password and hidden fields.
 * @returns {{html: string, passwords: string[]} | undefined} Nothing for a blank page.
 */
function serialize() {
  const { document, getComputedStyle } = /** @type {any} */ (globalThis);
  if (!document.body?.hasChildNodes()) return undefined;
  const childless = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  /** @type {string[]} */
  const passwords = [];
  /** @type {(text: string) => string} */
  const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
  /** @type {(parent: any) => string} */
  const inside = (parent) => Array.from(parent.childNodes, write).join('');
  /** @type {(node: any) => string} */
  const write = (node) => {
    if (node.nodeType === node.TEXT_NODE) return node.parentNode.localName === 'style' ? node.data : escaped(node.data);
    const tag = node.localName;
    if (node.nodeType !== node.ELEMENT_NODE || tag === 'script' || tag === 'noscript') return '';
    if (tag === 'input' && node.type === 'password') passwords.push(node.value);
    const confidential = tag === 'input' && (node.type === 'password' || node.type === 'hidden');
    const kept = Array.from(node.attributes).filter(({ name }) => !(confidential && name === 'value'));
    const { display, visibility } = getComputedStyle(node);
    const mark = (display === 'none' || visibility === 'hidden') && !node.closest('head') ? ' data-fixloop-hidden' : '';
    const start = `<${tag}${kept.map(({ name, value }) => ` ${name}="${escaped(value)}"`).join('')}${mark}>`;
    const shadow = node.shadowRoot ? `<template shadowrootmode="open">${inside(node.shadowRoot)}</template>` : '';
    return childless.test(tag) ? start : `${start}${shadow}${inside(node)}</${tag}>`;
  };
  return { html: `<!doctype html>\n${write(document.documentElement)}\n`, passwords };
}

/**
 * Saves a page as name.html and name.png beside the probe, as far as it answers.
 * @param {any} page
 * @param {string} name
 * @returns {Promise<void>}
 */
async function capture(page, name) {
  const file = path.join(__dirname, name);
  await quietly(page, captureTimeout, async () => {
    const content = await page.evaluate(serialize);
    if (!content) return;
    content.passwords.forEach(keepSecret);
    writeFileSync(`${file}.html`, content.html);
    writeFileSync(`${file}.png`, await page.screenshot({ caret: 'initial' }));
  });
}

module.exports = { capture, keepSecret, latestPage, typedInto, watch };
