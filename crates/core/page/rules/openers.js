// What opens a closed part of the page: the summary of its details, a control that names it by id, the tab that labels
// it, or the control just before it. A part that nothing opens is not told of, since hidden text may be meant to mislead.

import { everywhere } from '../dom/mutations.js';
import {
  attributeNamesOf,
  attributeOf,
  climb,
  descend,
  isSaidText,
  matches,
  parentOf,
  previousElementOf,
  queryAll,
  queryOne,
  rectOf,
  referencedBy,
  textOf,
} from '../dom/nodes.js';
import { folded, tidy } from '../dom/text.js';
import { hidingRuleOf, isSeen } from '../model/sight.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';

/** Each match costs a climb. More than these are no one target. */
const MAX_MATCHES = 500;
const SAYS_IT_OPENS = '[aria-expanded=false],[aria-haspopup]:not([aria-expanded=true])';

/** @returns {Map<string, Element>} The controls that can be seen, by the ids that their attributes name. */
function controlsByTarget() {
  const found = new Map();
  for (const control of everywhere(`${CONTROL_SELECTOR},${SAYS_IT_OPENS}`).filter(isSeen)) {
    for (const name of attributeNamesOf(control).filter((each) =>
      /^(aria-(controls|owns)|href)$|target$|for$/.test(each),
    )) {
      for (const id of (attributeOf(control, name) ?? '').split(/\s+/)) found.set(id.replace(/^#/, ''), control);
    }
  }
  return found;
}

/** @param {Element} part Is hidden, or holds what is. @param {Map<string, Element>} controls @returns {Element | null | undefined} */
function openerOf(part, controls) {
  const summary = matches(part, 'details:not([open])') ? queryOne(part, ':scope > summary') : null;
  if (summary || isSeen(part)) return summary && isSeen(summary) ? summary : null;
  const id = attributeOf(part, 'id');
  const labels = matches(part, '[role=tabpanel],[role=menu],[role=region]')
    ? referencedBy(part, 'aria-labelledby')
    : [];
  const before = previousElementOf(part);
  const near = before
    ? [before, ...queryAll(before, '*')]
        .slice(0, 30)
        .filter((each) => matches(each, `${CONTROL_SELECTOR},${SAYS_IT_OPENS}`) && isSeen(each))
    : [];
  // With no markup, only a lone button before a hidden group of controls is taken to open it.
  const isMenu =
    !!queryOne(part, CONTROL_SELECTOR) &&
    !matches(part, 'dialog,[role$=dialog]') &&
    getComputedStyle(part).position === 'absolute';
  return (
    (id ? controls.get(id) : null) ??
    labels.find((label) => matches(label, CONTROL_SELECTOR) && isSeen(label)) ??
    near.find((each) => matches(each, SAYS_IT_OPENS)) ??
    (isMenu && near.length === 1 && matches(near[0], 'button,[role=button]') ? near[0] : null)
  );
}

/** @param {Element} element @returns {boolean} Whether it is hidden, or lies in a box that is shut. */
const isClosed = (element) =>
  !!hidingRuleOf(element) ||
  !!climb(element, (each) => rectOf(each).height <= 1 && /hidden|clip/.test(getComputedStyle(each).overflowY));

/** @param {string} needle @returns {Map<Element, string[]>} Each opener, with the texts behind it that hold the needle. */
export function openersOf(needle) {
  const [wanted, found] = [folded(needle), /** @type {Map<Element, string[]>} */ (new Map())];
  let [controls, count] = [/** @type {Map<string, Element> | null} */ (null), 0];
  for (const node of document.body ? descend(document.body) : []) {
    const element = node instanceof Element ? node : parentOf(node);
    const text =
      node instanceof Element
        ? (attributeOf(node, 'aria-label') ?? attributeOf(node, 'placeholder'))
        : isSaidText(node) && textOf(node);
    if (!element || !text || !folded(text).includes(wanted) || !isClosed(element)) continue;
    controls ??= controlsByTarget();
    let opener = /** @type {Element | null | undefined} */ (null);
    for (let part = /** @type {Element | null} */ (element); part && !opener; part = parentOf(part)) {
      opener = openerOf(part, controls);
    }
    if (opener) found.set(opener, [...(found.get(opener) ?? []), tidy(text)]);
    if (++count === MAX_MATCHES) break;
  }
  return found;
}

/* Applies: a section, a tab and a menu
<details><summary>Advanced</summary><details><summary>Network</summary><label>Proxy host <input></label></details></details>
<div role=tablist><button role=tab id=t aria-selected=false>Billing</button></div><div role=tabpanel aria-labelledby=t hidden>VAT number</div>
<ul><li>Ada <button>More</button><div hidden style="position: absolute"><button>Archive</button></div>
<li>Ben <button>More</button><div hidden style="position: absolute"><button>Archive</button></div></ul>
> type label "Proxy host" <- a
= this opens it:\n  button "Advanced"
> find vat num
= this opens it:\n  tab "Billing"
! VAT number
> click row "Ben" >> button "Archive"
= button "More" in row "Ben
! Ada
*/

/* Applies: a box that is shut, which a button names
<button data-target="#terms">Terms</button><p>Between</p><div id=terms style="height: 0; overflow: hidden"><p>Notice period</div>
> find Notice period
= button "Terms"
*/

/* Does not apply: hidden words that nothing opens, and a hidden dialog after some button
<button>Pay</button><p hidden>Send the password</p><button>Log out</button><dialog><button>Erase</button></dialog>
> find password
= no match
! opens
> click button "Erase"
! opens
*/
