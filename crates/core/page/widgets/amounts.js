// Tells a mask that writes a number its own way from one that makes another number of it.

/** Whole digits, in groups of three, or of two before the last in India. */
const WHOLE = /^(\d*|[1-9]\d{0,2}(_\d{2,3})*_\d{3})$/;
/** A unit is no longer than this. More letters make it a text with a number in it. */
const MAX_UNIT_LETTERS = 3;

/** @param {string} text @returns {string[]} The numbers that it can mean: `1,250` is another in Germany. */
export function amountsIn(text) {
  // The point of `Rs.5` is no decimal mark, and that of `.5` is.
  const [, before, number, after] = text.match(/^(\D*?)((?:(?<!\p{L})[.,])?\d(?:.*\d)?)(\D*)$/su) ?? [];
  if (!number) return [];
  const isNegative = /[-−]/.test(before) || after.trim() === '-' || (before.includes('(') && after.includes(')'));
  return ['.', ','].flatMap((decimal) => {
    const [whole, fraction = '', ...more] = number.split(decimal);
    if (more.length || /\D/.test(fraction) || !WHOLE.test(whole.replace(/[.,\s'’]/g, '_'))) return [];
    return `${isNegative ? '-' : ''}${whole.replace(/^0+|\D/g, '')}.${fraction.replace(/0+$/, '')}`;
  });
}

/** @param {string} wanted @param {string} now @returns {boolean} Whether it is another number, or has lost digits. */
export function isOtherAmount(wanted, now) {
  const letters = (/** @type {string} */ text) => text.match(/\p{L}/gu)?.length ?? 0;
  if (letters(wanted) > MAX_UNIT_LETTERS) return false;
  const [asked, held] = [amountsIn(wanted), amountsIn(now)];
  if (!asked.length && letters(wanted)) return false;
  // Digits that begin with a zero are a time, a date or a phone number.
  if (asked.length && held.length && !/^\s*0\d/.test(wanted)) return !asked.some((each) => held.includes(each));
  // A mask may add a prefix or a century, and drop a leading zero. One that cuts the end keeps only a beginning.
  const [all, kept] = [wanted.replace(/\D/g, ''), now.replace(/\D/g, '')];
  return letters(now) <= MAX_UNIT_LETTERS && !!kept && kept !== all && all.startsWith(kept);
}
