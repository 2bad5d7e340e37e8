// Brings the document into line with newly made nodes. What it can keep, it keeps, and with that the
// caret, the focus, the selection and every scroll position.

const HANDLERS = /** @type {const} */ (['onclick', 'oninput', 'onchange', 'ontoggle']);

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patchElement(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of HANDLERS) {
      if (old[name] !== fresh[name]) Object.assign(old, { [name]: fresh[name] });
    }
  }
  const chosen = fresh instanceof HTMLSelectElement ? fresh.value : '';
  patchChildren(old, [...fresh.childNodes]);
  if (old instanceof HTMLSelectElement && old.value !== chosen) old.value = chosen;
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement) {
    if (old.value !== fresh.value) old.value = fresh.value;
    old.checked = fresh.checked;
  }
}

/**
 * A child stands for the next old one with the same tag and id.
 * @param {Element} parent
 * @param {ChildNode[]} children
 */
function patchChildren(parent, children) {
  /** @param {ChildNode} node */
  const keyOf = (node) => (node instanceof Element ? `${node.tagName}#${node.id}` : '');
  const spare = groupBy([...parent.childNodes], keyOf);
  const kept = children.map((fresh) => {
    const old = spare.get(keyOf(fresh))?.shift();
    if (old instanceof Element && fresh instanceof Element) patchElement(old, fresh);
    else if (old && old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old ?? fresh;
  });
  for (const left of spare.values()) left.forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Element} parent
 * @param {Child} content
 */
function redraw(parent, content) {
  const focused = document.activeElement;
  patchChildren(parent, [...el('div', {}, content).childNodes]);
  // A node that has moved, as a row does when the order changes, has lost the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}
