// Keeps what tests type out of heal's record, where a page shows it again: a hash of a word can be guessed.
'use strict';

const { readFileSync } = require('node:fs');

// A shorter value would blot out ordinary text.
const shortest = 3;
const mostValues = 100;
/** @type {Record<string, string>} As serialize writes them. */
const entities = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' };

/** @type {string[]} The latest first. */
let values = [];

/** @type {(value: unknown) => void} */
function noteTyped(value) {
  const text = String(value ?? '').trim();
  if (text.length >= shortest) values = [...new Set([text, ...values])].slice(0, mostValues);
}

/** @type {(file: string) => string} */
function sourceOf(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** @type {(value: string) => string[]} As a text and in an address. */
function spellings(value) {
  const inForm = new URLSearchParams({ '': value }).toString().slice(1);
  return [value.replace(/[&<>"']/g, (sign) => entities[sign]), inForm, inForm.replaceAll('+', '%20')];
}

/**
 * A value that the test's file spells out is no secret, and stays: it may be all that names the row that the test made.
 * @param {string} html What serialize wrote.
 * @param {string} file
 * @returns {string}
 */
function withoutTyped(html, file) {
  const source = values.length > 0 ? sourceOf(file) : '';
  const hidden = values.filter((value) => !source.includes(value)).flatMap(spellings);
  if (hidden.length === 0) return html;
  const patterns = hidden.sort((a, b) => b.length - a.length).map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const echo = new RegExp(`(?<![a-z0-9])(?:${patterns.join('|')})(?![a-z0-9])`, 'i');
  // The whole text goes: a secret that had lost a part would no longer be known for one.
  return html.replace(/="[^"]+"|>[^<]+/g, (text) => {
    if (!echo.test(text)) return text;
    return text.startsWith('>') ? '>typed' : '="typed"';
  });
}

module.exports = { noteTyped, withoutTyped };
