// What `tabhand check` must know of a page's styles: the text that they hide, and the marks that they add to names.

import { mayHaveGeneratedText } from '../dom/generated.js';
import { everywhere } from '../dom/mutations.js';
import { matches } from '../dom/nodes.js';
import { generatedText, withoutStyleMarks } from '../aria/names.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { currentRecords, documentToken, elementWithId } from '../identity/records.js';
import { illegibleTexts } from './legibility.js';

const SIGNED = /[-+−<>]\d|\d ?%/;
const NAMED_SELECTOR = 'h1,h2,h3,h4,h5,h6,fieldset,table,figure,[role],[aria-labelledby]';

/** @returns {[string, string][]} Each name that holds a mark, and what is left of it without. */
function markedNames() {
  const all = everywhere('*');
  const isDecorated = (/** @type {Element} */ each) =>
    mayHaveGeneratedText(each) && (generatedText(each, '::before') || generatedText(each, '::after'));
  if (!all.some(isDecorated)) return [];
  const names = all.flatMap((element) => {
    const record = currentRecords.get(element);
    if (!record && !matches(element, NAMED_SELECTOR)) return [];
    const read = () => meaningOf(element, roleOf(element), record?.acts ?? false).name;
    const marked = read();
    const plain = marked && withoutStyleMarks(read);
    // The sign of a number is no mark.
    if (SIGNED.test(marked) && !SIGNED.test(plain)) return [];
    // A mark that is the whole name, such as a cross, is all that an agent knows the control by.
    return plain && plain !== marked ? [/** @type {[string, string]} */ ([marked, plain])] : [];
  });
  return [...new Map(names)];
}

/** @param {Protocol.Looks} request @returns {Protocol.RawLooks} */
export function looks({ ignored }) {
  const regions = (ignored[documentToken] ?? []).flatMap((id) => elementWithId(id) ?? []);
  return { ...illegibleTexts(regions), marked: markedNames() };
}
