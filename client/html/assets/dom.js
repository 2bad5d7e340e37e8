// Every node of the page is made here, and a string only ever becomes a text node.

/**
 * @param {Element} node
 * @param {Child} child
 */
function append(node, child) {
  if (Array.isArray(child)) child.forEach((each) => append(node, each));
  else if (child) node.append(child);
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== '') node.setAttribute(name, String(value));
  }
  node.replaceChildren();
  append(node, children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * @param {Child} label
 * @param {() => void} action
 * @param {Attributes} attributes
 */
function button(label, action, attributes = {}) {
  const node = el('button', { type: 'button', ...attributes }, label);
  node.addEventListener('click', action);
  return node;
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child[]} children
 */
function section(id, title, ...children) {
  return el('section', { id }, el('h2', {}, title), children);
}

/**
 * A closed block whose content is made when it is first opened.
 * @param {string} label
 * @param {() => Child} content
 */
function folded(label, content) {
  const node = el('details', {}, el('summary', {}, label));
  node.addEventListener('toggle', () => append(node, content()), { once: true });
  return node;
}

/** @param {string} text */
function hint(text) {
  return el('p', { class: 'hint' }, text);
}

/**
 * @param {'bad' | 'warn' | 'good' | 'plain'} tone
 * @param {string} text
 * @param {string} title
 */
function badge(tone, text, title = '') {
  return el('span', { class: `badge ${tone}`, title }, text);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
function plainTable(headings, rows) {
  const head = el('tr', {}, headings.map((text) => el('th', { scope: 'col' }, text)));
  const body = rows.map((cells) => el('tr', {}, cells.map((cell) => el('td', {}, cell))));
  return el('div', { class: 'card scroll' },
    el('table', { class: 'plain' }, el('thead', {}, head), el('tbody', {}, body)));
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * Rebuilds part of the page without sending a keyboard user back to the top.
 * @param {() => void} rebuild
 */
function keepingFocus(rebuild) {
  const id = document.activeElement?.id;
  rebuild();
  if (id) document.getElementById(id)?.focus({ preventScroll: true });
}
