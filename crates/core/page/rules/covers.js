// covered: a control that lies wholly under another box, by the browser's own hit test, is marked, and so is that box.
// A fixed box that fills the screen, such as the backdrop of a dialog with no markup, covers the rest of the page too.

import { ABOVE, ACTS, BELOW, COVERED, DISABLED, ON_HOVER, SECONDARY } from '../dom/flags.js';
import { areaOf, fillsScreen, isWithin, meets, overlap } from '../dom/geometry.js';
import { labelsOf } from '../dom/labels.js';
import { climb, holds, pathsTo, rectOf, rootOf } from '../dom/nodes.js';
import { decide } from '../model/trace.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { isDrawn, screenBoxOf } from '../identity/drawn.js';
import { elementWithId, recordOf, records } from '../identity/records.js';
import { isUnderGlass } from './glass.js';
import { standInOf } from './stand-ins.js';

/** @import { Walk } from '../observe/walk.js' */
/** @import { RawNode } from '../observe/writer.js' */

/** A box that is less than twice as large as a control is a part of it, such as its drawn value. */
const MIN_COVER_RATIO = 2;

/** @param {Walk} walk A whole page is marked only for backdrops, since scrolling frees what a banner covers. */
export function markCovered(walk) {
  const layers = walk.layers.filter(({ rect }) => (walk.window ? meets(rect, walk.screen) : fillsScreen(rect)));
  const covered = /** @type {Map<Element, Element>} */ (new Map());
  const [free, offScreen] = /** @type {[Element[], [Element, RawNode][]]} */ ([[], []]);
  const mark = (/** @type {Element} */ control, /** @type {RawNode} */ node, /** @type {Element} */ cover) => {
    node.flags |= COVERED;
    decide(control, 'covered');
    const named = climb(cover, (each) => walk.overlays.has(each) && !holds(each, control));
    const coverNode = named && walk.overlays.get(named);
    if (!coverNode) return;
    if (coverNode.role === 'generic') coverNode.role = 'group';
    coverNode.id ||= recordOf(named, meaningOf(named, roleOf(named), false), false).id;
    coverNode.details = { ...coverNode.details, covers: (coverNode.details?.covers ?? 0) + 1 };
  };
  const hasBackdrop = layers.some(({ rect }) => fillsScreen(rect));
  for (const node of layers.length ? walk.out.nodes : []) {
    const control = node.flags & ACTS && !(node.flags & DISABLED) && elementWithId(node.id);
    if (!control || (!hasBackdrop && node.flags & (ABOVE | BELOW))) continue;
    const record = records.get(node.id);
    // A sheet has too many cells to test, and its own layers lie on all of them.
    if (isDrawn(record) && node.flags & SECONDARY) continue;
    const box = overlap((isDrawn(record) && screenBoxOf(record)) || rectOf(control), walk.screen);
    if (!areaOf(box) || node.flags & (ABOVE | BELOW | ON_HOVER)) {
      offScreen.push([control, node]);
      continue;
    }
    const over = layers.filter(
      ({ element, rect }) =>
        isWithin(box, rect) &&
        areaOf(rect) > MIN_COVER_RATIO * areaOf(box) &&
        !holds(element, control) &&
        !labelsOf(control).some((label) => holds(label, element)) &&
        !holds(control, element),
    );
    // A dialog may stand beside its backdrop and lie over both, so the whole stack at the point is asked for.
    const stack = over.length
      ? rootOf(control).elementsFromPoint((box.left + box.right) / 2, (box.top + box.bottom) / 2)
      : [];
    const drawn = stack.length ? (standInOf(control) ?? control) : control;
    const own = stack.findIndex((each) => holds(drawn, each) || holds(each, control));
    const above = isUnderGlass(control, stack[0]) ? [] : stack.slice(0, own < 0 ? undefined : own);
    const cover = over.find(({ element }) => above.some((each) => holds(element, each)));
    if (cover) mark(control, node, cover.element);
    if (cover) covered.set(control, cover.element);
    else free.push(control);
  }
  const backdrop = [...covered.values()].find(
    (each) => getComputedStyle(each).position === 'fixed' && fillsScreen(rectOf(each)),
  );
  if (!backdrop) return;
  // A control that is off screen, or shows only on hover, shares the fate of those on screen that are nearest to it in the markup.
  const [under, over] = [pathsTo([...covered.keys()]), pathsTo([...free, backdrop])];
  for (const [control, node] of offScreen) {
    if (under.has(climb(control, (each) => under.has(each) || over.has(each)) ?? backdrop)) {
      mark(control, node, backdrop);
    }
  }
}

/* Applies: a dialog with no markup, whose button a locator prefers
<button>Save</button><p style="height: 2000px"></p><button>Archive</button>
<div style="position: fixed; inset: 0; background: #0008"><p style="margin: 200px; background: white">
<button onclick="document.title = 'Inner'">Save</button></div>
= button "Save" [covered]\nbutton "Archive" [covered]\ngroup (covers 2 controls)\n  button "Save"
> click button "Save"
= title: "Inner"
*/

/* Applies: a menu that is open over a button
<div style="position: relative"><button>Sort</button><p style="position: absolute; top: 0; width: 200px; height: 99px; background: white">By date</div>
<button style="margin: 30px 9px">Export</button>
> view
= button "Export" [covered]
*/

/* Does not apply: a field's own label
<div style="position: relative; height: 90px"><input id=c type=checkbox><label for=c style="position: absolute; inset: 0">Accept</label></div>
> view
! covered
*/

/* Does not apply: a fixed background, and a banner, which makes no look-alike the one that is meant
<div style="position: fixed; inset: 0; z-index: -1; background: teal"></div>
<button>Delete</button><p style="height: 200px"></p><button>Delete</button>
<div style="position: fixed; inset: 0 0 auto; height: 90px; background: white">Cookies</div>
! covered
> click button "Delete"
= 2 elements match
*/

/* Applies: a button behind the dialog that shows only on hover
<style>li button { opacity: 0 } li:hover button { opacity: 1 }</style>
<ul><li>Phone <button>Revoke</button></li><li><a href=#>Help</a></ul>
<div style="position: fixed; inset: 0; background: #0008"><p style="margin: 200px; background: white">
<button onclick="document.title = 'Inner'">Revoke</button></div>
> click button "Revoke"
= title: "Inner"
*/
