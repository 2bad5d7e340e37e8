// What people type to narrow the fleet. Every term must hold.

/** @param {string} text */
function literally(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/**
 * For lab-[01-04,09]. The ranges are never written out, so a vast one costs nothing.
 * @param {string} pattern
 * @returns {(row: Row) => boolean}
 */
function hostRangeTest(pattern) {
  const parts = pattern.split(/\[([\d,-]+)\]/);
  const shape = new RegExp(`^${parts.map((part, i) => (i % 2 ? '(\\d+)' : literally(part))).join('')}(?!\\d)`);
  const lists = parts.filter((_, i) => i % 2).map((list) => list.split(',').map((range) => range.split('-')));
  return ({ host }) => shape.exec(host.name.toLowerCase())?.slice(1).every((digits, i) =>
    lists[i].some(([low, high = low]) => Number(digits) >= Number(low) && Number(digits) <= Number(high))) ?? false;
}

/**
 * A word must begin where one does in the row, or "B" would be found in every address with a 3b.
 * @param {string} word
 * @returns {(row: Row) => boolean}
 */
function wordTest(word) {
  if (/\[[\d,-]+\]/.test(word)) return hostRangeTest(word);
  const start = /^\d/.test(word) ? '(?<!\\d)' : /^[a-z]/.test(word) ? '(?<![a-z\\d])' : '';
  const shape = new RegExp(start + literally(word));
  return (row) => shape.test(row.words);
}

/**
 * @param {string} key
 * @param {string} values Any of them, between commas. None means any value.
 * @returns {(row: Row) => boolean}
 */
function labelTest(key, values) {
  const wanted = [values, ...values.split(',')];
  return ({ host }) => Object.entries(host.labels).some(([name, value]) =>
    name.toLowerCase() === key && (!values || wanted.includes(value.toLowerCase())));
}

/**
 * @param {string} text
 * @param {Host[]} hosts
 * @returns {(row: Row) => boolean}
 */
function filterTest(text, hosts) {
  const labels = groupBy(hosts.flatMap((host) => Object.entries(host.labels)), ([name]) => name.toLowerCase());
  const terms = (text.toLowerCase().replace(/\s*=\s*/g, '=').match(/(?:"[^"]*"?|[^\s"])+/g) ?? [])
    .map((term) => term.replaceAll('"', ''));
  /** @type {((row: Row) => boolean)[]} */
  const tests = [];
  for (let i = 0; i < terms.length; i++) {
    const [, key, values] = /^([^=]+)=(.*)$/.exec(terms[i]) ?? [];
    if (labels.has(key)) {
      tests.push(labelTest(key, values));
    } else if (labels.get(terms[i])?.some(([, value]) => value.toLowerCase() === terms[i + 1])) {
      tests.push(labelTest(terms[i], terms[++i]));
    } else {
      const choices = terms[i].split(/,(?![^[]*\])/).filter(Boolean).map(wordTest);
      tests.push((row) => choices.length === 0 || choices.some((test) => test(row)));
    }
  }
  return (row) => tests.every((test) => test(row));
}
