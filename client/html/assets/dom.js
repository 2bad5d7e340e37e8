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
    if (typeof value === 'function') Object.assign(node, { [name]: value });
    else if (value !== '' && value !== false) node.setAttribute(name, value === true ? '' : String(value));
  }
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
  return el('button', { type: 'button', onclick: action, ...attributes }, label);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child[]} children
 */
function section(id, title, ...children) {
  return el('section', { id }, el('h2', {}, title), children);
}

/** @type {Set<string>} */
const openFolds = new Set();

/**
 * A block whose content is made only when it is open. It stays open when the page is drawn again.
 * @param {string} name Unique in its view.
 * @param {string} label
 * @param {() => Child} content
 */
function folded(name, label, content) {
  const open = openFolds.has(name);
  /** @param {Event} event */
  const ontoggle = (event) => {
    const node = /** @type {HTMLDetailsElement} */ (event.currentTarget);
    openFolds[node.open ? 'add' : 'delete'](name);
    if (node.open && node.childNodes.length === 1) append(node, content());
  };
  return el('details', { id: `fold:${name}`, open, ontoggle }, el('summary', {}, label), open && content());
}

/** @param {string} text */
function hint(text) {
  return el('p', { class: 'hint' }, text);
}

/**
 * @param {'bad' | 'warn' | 'good' | 'plain'} tone
 * @param {string} text
 */
function badge(tone, text) {
  return el('span', { class: `badge ${tone}` }, text);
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
