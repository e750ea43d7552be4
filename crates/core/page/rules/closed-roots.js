// The hooks tell of each closed shadow root that a script attaches. One from the markup shows only in how its host is
// drawn, and asking the browser about a host costs a round trip. So an element is asked about once, if it is a custom
// one, has a size and no content, has a child that names a slot, or shows its text away from its own edge.

import { contentBoxOf, emOf, meets } from '../dom/geometry.js';
import { HOST_TAGS, attributeOf, firstChildOf, firstElementOf, shadowOf } from '../dom/nodes.js';

/** @import { Scope } from '../observe/walk.js' */

/** @type {WeakSet<Element>} */
const judged = new WeakSet();
/** An empty box that is smaller than this is a rule, a dot or a spacer. */
const MIN_HOST_EMS = 0.5;

/** @param {Scope} scope Of a block that holds only text. @returns {boolean} Whether something unseen stands round that. */
function isTextDisplaced({ element, style, rect, hasWords }) {
  if (hasWords || style.display !== 'block' || style.textAlign !== 'start' || style.direction !== 'ltr') return false;
  const edge = rect.left + element.clientLeft + parseFloat(style.paddingLeft) + parseFloat(style.textIndent);
  const text = contentBoxOf(element);
  return text.width > 0 && text.left - edge > 1 && text.left - edge < 2 * emOf(style);
}

/** @param {Scope} scope @returns {boolean} */
export function mayHideRoot(scope) {
  const { element, tag, rect, view } = scope;
  const isCustom = tag.includes('-');
  if (!(isCustom || HOST_TAGS.has(tag)) || judged.has(element) || shadowOf(element)) return false;
  const first = firstElementOf(element);
  const isEmpty = !firstChildOf(element);
  // An empty box may get its size later, and text is measured only on screen.
  const isEarly = isEmpty
    ? Math.min(rect.width, rect.height) <= MIN_HOST_EMS * emOf(scope.style)
    : !first && !meets(rect, view);
  if (isEarly && !isCustom) return false;
  judged.add(element);
  return isCustom || isEmpty || (first ? attributeOf(first, 'slot') !== null : tag === 'div' && isTextDisplaced(scope));
}

/* Applies: a root from the markup, with a slot for its host's text
<div><template shadowrootmode=closed><button><slot></slot></button></template>Pay now</div>
= button "Pay now"
*/

/* Does not apply: text that its own padding sets in
<div style="padding: 9px">Pay now</div>
= text "Pay now"
*/
