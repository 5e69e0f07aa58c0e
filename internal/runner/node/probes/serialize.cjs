// Writes a page as the HTML that internal/heal/locator reads, both at a failure and for a record.
'use strict';

/**
 * Runs in the page. The HTML has open shadow roots and marks for what styles do to a name,
 * and has neither scripts nor the values of password and hidden fields.
 *
 * Given a step's element, it marks that, and leaves out what a record has no use for.
 * @param {any} [found] The element, or a list that starts with it.
 * @returns {{html: string, passwords: string[]} | undefined} Nothing for a blank page or an empty list,
 *   nor for an element of a page that is too large to write before every step.
 */
function serialize(found) {
  const { document, getComputedStyle } = /** @type {any} */ (globalThis);
  const mostElements = 10_000;
  const longestAttribute = 400;
  const target = Array.isArray(found) ? found[0] : found;
  if (!document.body?.hasChildNodes()) return undefined;
  if (found && (!target || document.getElementsByTagName('*').length > mostElements)) return undefined;
  const childless = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const inline = /^(?:span|b|i|em|strong|small)$/;
  const leftOut = target ? /^(?:script|noscript|style|link|meta)$/ : /^(?:script|noscript)$/;
  /** @type {string[]} */
  const passwords = [];
  /** @type {Record<string, string>} Those of Go's html.EscapeString, the spelling in which secrets are sought. */
  const entities = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' };
  /** @type {(text: string) => string} */
  const escaped = (text) => text.replace(/[&<>"']/g, (sign) => entities[sign]);
  /** @type {(parent: any) => string} */
  const inside = (parent) => {
    let html = '';
    for (let node = parent.firstChild; node; node = node.nextSibling) html += write(node);
    return html;
  };
  /** @type {(node: any) => string} */
  const marks = (node) => {
    const style = getComputedStyle(node);
    const { display } = style;
    if (display === 'none' || style.visibility === 'hidden') return node.closest('head') ? '' : ' data-fixloop-hidden';
    if (display === 'inline' || !node.firstChild) return '';
    // Text for screen readers is clipped to a pixel.
    const unseen = style.position === 'absolute' && node.offsetWidth <= 1 && style.overflow !== 'visible';
    return (unseen ? ' data-fixloop-unseen' : '') + (inline.test(node.localName) ? ' data-fixloop-block' : '');
  };
  /** @type {(node: any) => string} */
  const attributes = (node) => {
    const confidential = node.localName === 'input' && (node.type === 'password' || node.type === 'hidden');
    let html = node === target ? ' data-fixloop-target' : '';
    for (const { name, value } of node.attributes) {
      if (confidential && name === 'value') continue;
      // A cut could leave a part of a secret.
      html += ` ${name}="${target && value.length > longestAttribute ? '' : escaped(value)}"`;
    }
    return html + marks(node);
  };
  /** @type {(node: any) => string} */
  const write = (node) => {
    if (node.nodeType === node.TEXT_NODE) return node.parentNode.localName === 'style' ? node.data : escaped(node.data);
    const tag = node.localName;
    if (node.nodeType !== node.ELEMENT_NODE || leftOut.test(tag)) return '';
    if (tag === 'input' && node.type === 'password') passwords.push(node.value);
    const start = `<${tag}${attributes(node)}>`;
    const shadow = node.shadowRoot ? `<template shadowrootmode="open">${inside(node.shadowRoot)}</template>` : '';
    return childless.test(tag) ? start : `${start}${shadow}${inside(node)}</${tag}>`;
  };
  return { html: `<!doctype html>\n${write(document.documentElement)}\n`, passwords };
}

module.exports = { serialize };
