// Says which rules decided an element's line, its name and its identity.

import { attributeOf, tagOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { trace } from '../model/trace.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { elementWithId, identify } from '../identity/records.js';
import { observe } from './observe.js';

/** These say only that the walk went on through an element, which of an ancestor is no news. */
const PASSING = ['noRole', 'inLine', 'byRole', 'field', 'label'];

/** These shut out a part of the page, and are no news of an element that was reached all the same. */
const SHUTTING = ['behindModal', 'closedDetails'];

/** @param {Element} element @returns {string} Such as `div#menu.open`. */
function selectorOf(element) {
  const [id, classes] = [attributeOf(element, 'id'), attributeOf(element, 'class')?.trim().split(/\s+/)[0]];
  return tagOf(element) + (id ? `#${id}` : '') + (classes ? `.${classes}` : '');
}

/** @param {Protocol.On<Protocol.Explain>} request @returns {Protocol.Explanation} */
export function explain({ id }) {
  const element = elementWithId(id);
  if (!element?.isConnected) throw new Refusal('stale');
  const walked = trace(element, () => observe({ extent: 'whole' }));
  const line = walked
    .filter(({ rule }) => !rule.startsWith('name'))
    .filter((each) => each.element === element || !PASSING.includes(each.rule))
    .map((each) => ({ rule: each.rule, of: each.element === element ? '' : selectorOf(each.element) }));
  const isReached = line.some(({ of }) => !of);
  if (!isReached) line.push({ rule: 'notReached', of: '' });
  const naming = trace(element, () => meaningOf(element, roleOf(element), true));
  const { meaning, link, context } = identify(element);
  /** @type {Record<string, Protocol.Rule>} */
  const kinds = { alike: 'knownAmongAlike', row: 'knownByRow', loose: 'knownByName' };
  const hasRow = !!context && context.kind !== 'loose';
  return {
    line: line.filter(({ rule }) => !isReached || !SHUTTING.includes(rule)),
    name: meaning.name || meaning.near || meaning.icon,
    naming: naming.findLast((each) => each.element === element)?.rule ?? 'nameNone',
    identity: context ? kinds[context.kind] : 'knownByAddress',
    marks: hasRow ? [...context.pieces, context.key].filter(Boolean) : link ? [link] : [],
  };
}
