// Tidying and comparing strings.

/** @param {string} words @returns {Set<string>} */
export const setOf = (words) => new Set(words.trim().split(/\s+/));

/** @param {string} text @returns {string} Without the spaces of no width, which only allow a line to break. */
export const withoutZeroWidth = (text) => (text.includes('\u200b') ? text.replaceAll('\u200b', '') : text);

/** @param {string} text @returns {string} With single spaces, and none at the ends. */
export const tidy = (text) =>
  withoutZeroWidth(text)
    .trim()
    .replace(/\s\s+|[^\S ]/g, ' ');

/** @param {string} text @returns {string} Blind to case and accents, as `fold` in the snapshot crate is. */
export const folded = (text) =>
  tidy(
    text
      .normalize('NFKD')
      .toLowerCase()
      .replace(/[\u0300-\u036f\u00ad\u200b]|~~/g, '')
      .replace(/đ/g, 'd'),
  );

/** @param {string | null} text @returns {text is string} */
export const isSaid = (text) => text !== null && /[^\s\u200b]/.test(text);
