// Names what stands in the way of input.

import { climb, matches, textOf } from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { seemsClickable } from '../aria/clickable.js';
import { meaningOf } from '../aria/meaning.js';
import { CONTROL_ROLES, CONTROL_SELECTOR, roleOf } from '../aria/roles.js';
import { mentionOf, recordOf } from '../identity/records.js';
import { modalParts } from '../observe/modal.js';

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
    named instanceof HTMLElement && named !== document.body && named !== document.documentElement
      ? tidy(String(named.innerText))
      : '';
  return {
    ...mention,
    role: role || (acts ? 'clickable' : 'group'),
    name: mention.name || text.slice(0, 2000),
    row: '',
  };
}
