// chart: an SVG is a chart if its texts hold a scale. `drawn/axes.js` says what that is, for a canvas too.

import { areaOf, boxOf, meets } from '../dom/geometry.js';
import { queryAll, textOf } from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { hidingRuleOf } from '../model/sight.js';
import { chartIn } from '../drawn/axes.js';

/** @import { Chart } from '../drawn/axes.js' */
/** @import { Label } from '../drawn/joining.js' */

/** @typedef {Chart<Label & { element: Element }>} SvgChart Its boxes are on screen. */

/** No scale fits into less, in square pixels. Most SVGs are icons, and are turned down by this alone. */
const MIN_AREA = 10000;
/** With more texts it is a map or a diagram. */
const MAX_TEXTS = 1000;

/** @param {Element} svg @returns {SvgChart | null} */
export function chartOfSvg(svg) {
  const frame = boxOf(svg);
  const texts = areaOf(frame) < MIN_AREA ? [] : [...queryAll(svg, 'text')];
  if (texts.length < 3 || texts.length > MAX_TEXTS) return null;
  const labels = texts.flatMap((element) => {
    const [box, text] = [boxOf(element), tidy(textOf(element))];
    if (!isSaid(text) || !meets(box, frame) || hidingRuleOf(element)) return [];
    const { fontSize, fontWeight } = getComputedStyle(element);
    const { a = 1, b = 0 } = /** @type {SVGTextElement} */ (element).getScreenCTM?.() ?? {};
    const [em, isLevel, isBold] = [
      parseFloat(fontSize) * Math.hypot(a, b),
      Math.abs(b) < 0.01,
      Number(fontWeight) > 500,
    ];
    return [{ element, text, whole: text, box, spot: box, em, isLevel, isBold }];
  });
  return chartIn(labels, frame);
}

/* Applies: a title, a legend and two axes
<svg width=400 height=260 font-size=12><text x=150 y=20 font-size=16>Visits</text><text x=300 y=50>Mobile</text>
<g text-anchor=end><text x=30 y=80>200</text><text x=30 y=150>100</text><text x=30 y=220>0</text></g>
<text x=90 y=240>May</text><text x=250 y=240 onclick="document.title = 'June'">June</text></svg>
= canvas "Visits" (chart, 400x260, values: use browser_table)\n  text "Mobile"\n
= text "0 | 100 | 200" (axis)
> click text "June"
= title: "June"
*/

/* Does not apply: numbers that are no scale, and numbered steps
<svg width=400 height=260><text y=40>200</text><text y=120>170</text><text y=200>30</text>
<text x=200 y=40>1</text><text x=200 y=120>2</text><text x=200 y=200>3</text></svg>
! chart
= text "170"
*/
