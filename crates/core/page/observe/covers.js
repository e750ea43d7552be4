// Which controls on screen lie under a banner.

import { ABOVE, BELOW, COVERED, ON_HOVER } from '../dom/flags.js';
import { areaOf, isWithin, overlap } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { climb, holds, rectOf } from '../dom/nodes.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { recordOf } from '../identity/records.js';

/** @import { Walk } from './walk.js' */

/** @param {Walk} walk Its covered controls are marked, and so is what covers them. */
export function markCovered(walk) {
  const covers = [...walk.overlays.keys()]
    .map((element) => ({ element, rect: rectOf(element) }))
    .filter(({ rect }) => areaOf(rect) > 2000);
  for (const [control, node] of covers.length ? walk.controlNodes : []) {
    if (node.flags & (ABOVE | BELOW | ON_HOVER)) continue;
    const box = overlap(rectOf(control), walk.screen);
    const x = (box.left + box.right) / 2;
    const y = (box.top + box.bottom) / 2;
    if (
      !covers.some(({ element, rect }) => isWithin(box, rect) && !holds(element, control) && !holds(control, element))
    ) {
      continue;
    }
    const cover = climb(elementAt(x, y), (each) => walk.overlays.has(each));
    const coverNode = cover && !holds(cover, control) && !holds(control, cover) && walk.overlays.get(cover);
    if (!coverNode) continue;
    node.flags |= COVERED;
    if (coverNode.role === 'generic') coverNode.role = 'group';
    coverNode.id ||= recordOf(cover, meaningOf(cover, roleOf(cover), false), false).id;
    coverNode.details = { ...coverNode.details, covers: (coverNode.details?.covers ?? 0) + 1 };
  }
}
