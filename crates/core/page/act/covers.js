// Names what stands in the way of input.

import { climb, matches, textOf } from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { joinTexts, shownTexts } from '../model/text.js';
import { modalParts } from '../rules/modal.js';
import { seemsClickable } from '../aria/clickable.js';
import { meaningOf } from '../aria/meaning.js';
import { CONTROL_ROLES, CONTROL_SELECTOR, roleOf } from '../aria/roles.js';
import { mentionOf, recordOf } from '../identity/records.js';

/** @import { Mention } from '../identity/records.js' */

/** @param {Element} cover @returns {Mention} The dialog or banner that it is part of, or else itself. */
export function mentionOfCover(cover) {
  const whole =
    climb(cover, (each) => matches(each, 'dialog,[role=dialog],[role=alertdialog]')) ??
    climb(cover, (each) => /fixed|sticky/.test(getComputedStyle(each).position)) ??
    climb(cover, (each) => matches(each, CONTROL_SELECTOR)) ??
    cover;
  const [modal] = isSaid(textOf(whole)) ? [] : modalParts();
  const named = modal ?? whole;
  const role = roleOf(named);
  const acts = CONTROL_ROLES.has(role) || seemsClickable(named);
  const mention = mentionOf(recordOf(named, meaningOf(named, role, acts), acts));
  const text =
    named === document.body || named === document.documentElement ? '' : joinTexts([...shownTexts(named).take(100)]);
  return {
    ...mention,
    role: role || (acts ? 'clickable' : 'group'),
    name: mention.name || text.slice(0, 2000),
    row: '',
  };
}
