// What a page draws in place of a control that it hides.

import { areaImages } from '../dom/areas.js';
import { isSeen, meets, pageBox } from '../dom/geometry.js';
import { labelsOf } from '../dom/labels.js';
import { SEEN, isRendered, parentOf, rectOf } from '../dom/nodes.js';

/**
 * What a person clicks in place of an input that the page has made invisible in order to draw its own, or in place
 * of an image map's area.
 * @param {Element} element
 * @returns {Element | null}
 */
export function standInOf(element) {
  const image = areaImages.get(element);
  if (image) return isSeen(image) ? image : null;
  if (
    !(element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type)) &&
    !(element instanceof HTMLSelectElement)
  ) {
    return null;
  }
  const parent = parentOf(element);
  const rect = rectOf(element);
  const isOnPage = meets(rect, pageBox());
  if (isSeen(element) && isOnPage) return null;
  const label = element instanceof HTMLInputElement && labelsOf(element).find(isSeen);
  if (label) return label;
  // A transparent input laid over the drawing takes the click itself.
  const isLaidOver =
    parent &&
    isRendered(parent, SEEN) &&
    isRendered(element, { visibilityProperty: true }) &&
    rect.width > 4 &&
    rect.height > 4;
  return isLaidOver && isOnPage ? element : null;
}
