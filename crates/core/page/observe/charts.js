// Writes a chart that is drawn in SVG as a canvas's is: one line with its title, and below it one for each axis.

import { folded } from '../dom/text.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { recordOf } from '../identity/records.js';
import { writeAxis } from './drawn.js';

/** @import { SvgChart } from '../rules/charts.js' */
/** @import { Scope, Walk } from './walk.js' */

/** @param {Walk} walk @param {Scope} scope @param {SvgChart} chart */
export function writeChart(walk, scope, { axes, title }) {
  const { out, skipped } = walk;
  const { element, rect } = scope;
  const { id, meaning } = recordOf(element, meaningOf(element, roleOf(element), false), false);
  const node = Object.assign(out.add('canvas', meaning.name, scope.place), { id });
  node.details = { size: [Math.round(rect.width), Math.round(rect.height)], paint: 'chart' };
  const isSought = (/** @type {{ text: string }} */ { text }) => !!out.needle && folded(text).includes(out.needle);
  // Labels that lead somewhere keep their own lines.
  const isPlain = (/** @type {SvgChart['axes'][0]} */ ticks) =>
    !ticks.some((tick) => isSought(tick) || tick.element.closest('a[href],[role=button],[role=link]'));
  const joined = axes.filter(isPlain);
  const named = title && !node.name && !walk.options.links && isPlain([title]) ? [title] : [];
  node.name ||= named[0]?.text ?? '';
  walk.skipped = new Set([...(skipped ?? []), ...[...named, ...joined.flat()].map(({ element }) => element)]);
  out.open();
  walk.children(scope);
  for (const ticks of joined) {
    writeAxis(
      out,
      ticks.map(({ text }) => text),
      scope.place,
    );
  }
  out.close();
  walk.skipped = skipped;
}
