// drawnList: some pickers keep a list with no size for screen readers, and draw the options beside it with no roles. The
// box that holds both is then the list.

import { holds, isRendered, matches, parentOf, referencedBy } from '../dom/nodes.js';
import { roleOf } from '../aria/roles.js';
import { isTiny } from './stand-ins.js';

/** @param {Element | null} focused @returns {Element | null} That box, if the focus is in such a picker and it is open. */
export function drawnListOf(focused) {
  const [list] =
    focused && matches(focused, '[role=combobox][aria-expanded=true]') ? referencedBy(focused, 'aria-controls') : [];
  const box = list && roleOf(list) === 'listbox' && isRendered(list) && isTiny(list) ? parentOf(list) : null;
  return box && focused && !holds(box, focused) && box !== document.body ? box : null;
}

/* Applies: options beside a list with no size
<input role=combobox aria-label=City aria-expanded=true aria-controls=list>
<div><div id=list role=listbox style="height: 0; overflow: hidden"></div><p style="cursor: pointer">Lima</div>
> click combobox "City"
> view
= listbox\n  option "Lima"
*/

/* Does not apply: a list that is drawn itself
<input role=combobox aria-label=City aria-expanded=true aria-controls=list>
<div><div id=list role=listbox><p role=option>Lima</div><p style="cursor: pointer">Add a city</div>
> click combobox "City"
> view
= clickable "Add a city"
*/
