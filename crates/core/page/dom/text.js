// Tidying and comparing strings.

/** @param {string} words @returns {Set<string>} */
export const setOf = (words) => new Set(words.trim().split(/\s+/));

/** @param {string} text @returns {string} Without the marks that only allow a line to break, or give its direction. */
export const withoutZeroWidth = (text) => text.replace(/[\u00ad\u061c\u200b\u200e\u200f]/g, '');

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
      .replace(/[\u0300-\u036f\u202a-\u202e\u2066-\u2069]|~~/g, '')
      .replace(/đ/g, 'd'),
  );

/** @param {string | null} text @returns {text is string} */
export const isSaid = (text) => text !== null && /[^\s\u200b\u200e\u200f]/.test(text);

/** @param {string} text @returns {boolean} Whether it holds a letter or a digit. */
export const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);
