// What stands around a table and says that it has more rows: a pager, a count, or blank room for rows not yet drawn.

import { DISABLED_CLASS } from '../dom/class-names.js';
import {
  attributeOf,
  childrenOf,
  climb,
  closest,
  descend,
  firstElementsIn,
  isRendered,
  matches,
  parentOf,
  queryAll,
  queryOne,
  rectOf,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { folded, isSaid, tidy } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { iconHint } from '../rules/icon-hints.js';
import { hasHandler } from '../aria/clickable.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { identify, mentionOf } from '../identity/records.js';
import { placeIdOf } from '../observe/positions.js';
import { holderWithId, scrollerOf, wrapperOf } from './sweep.js';

const TABLE_SELECTOR = 'table,[role=table],[role=grid],[role=treegrid]';
/** A pager is this many pixels from its rows at most. One further off turns the pages of something else. */
const REACH = 160;
const MAX_SEARCHED = 2000;
const MAX_LABEL_CHARS = 40;

/** @param {string} words @returns {RegExp} For a folded label that is one of them, with any arrows beside it. */
const labelled = (words) =>
  new RegExp(
    `^[^\\p{L}\\d]*((go to|zur|page|pagina) )?(the )?(${folded(words).replaceAll(' ', '|')})` +
      `( (page|seite|pagina|sida|страница|posts|entries|results|\\d+( \\p{L}+)?))?[^\\p{L}\\d]*$`,
    'u',
  );
const NEXT =
  labelled(`next older weiter nächste suivante? siguiente próxim[ao] seguinte successiv[ao] avanti volgende nästa
  neste næste seuraava następna dalej další sonraki далее следующая вперёд 下一页 下一頁 次へ 次のページ 次 다음 التالي הבא`);
const PREVIOUS =
  labelled(`prev previous newer zurück vorherige précédente? anterior precedente vorige föregående forrige
  poprzednia předchozí önceki назад предыдущая 上一页 上一頁 前へ 前のページ 前 이전 السابق הקודם`);
const MORE =
  /^((load|show|see|view) (\d+ )?more( \p{L}+)?|more( results)?|mehr (laden|anzeigen)|(voir|afficher|charger) plus|(cargar|ver|mostrar) mas|加载更多|もっと見る)[^\p{L}]*$/u;
/** Such as `Showing 1 to 10 of 300`, and `1–10 / 300`. */
const RANGE =
  /(\d[\d,.]*)\s*(?:[-–—~]|\p{L}{1,4}\s)\s*(\d[\d,.]*)\s*(?:\p{L}+\s){0,2}?(?:\/|\p{L}{1,4}\s)\s*(\d[\d,.\u00a0\u202f]*)/u;

/** @param {Element} last The last row or card, or what holds them. @returns {Element} */
const holderOf = (last) => (matches(last, TABLE_SELECTOR) ? last : (parentOf(last) ?? last));

/** @param {Element} holder @param {Element | null} last @returns {Element[]} */
function rowsIn(holder, last) {
  if (last) {
    return [...childrenOf(holder)].filter(
      (each) => tagOf(each) === tagOf(last) && each.classList[0] === last.classList[0],
    );
  }
  const rows = [...queryAll(holder, 'tr,[role=row]')];
  // A pager may have a row of its own.
  const isPagers = (/** @type {Element} */ row) =>
    !!closest(row, 'tfoot') || (row === rows.at(-1) && row.childElementCount === 1);
  return rows.length ? rows.filter((row) => !isPagers(row)) : [...childrenOf(holder)];
}

/** @param {Element} holder @param {Element[]} rows @returns {Element[]} The elements near the rows, the nearest in the tree first. */
function elementsAround(holder, rows) {
  const scroller = scrollerOf(holder, 'y');
  const frame = rectOf(scroller.clientHeight < innerHeight && holder.contains(scroller) ? holder : wrapperOf(holder));
  const isCards = !matches(holder, TABLE_SELECTOR) && rows.length > 0 && wrapperOf(holder) !== scroller;
  const [top, bottom] = isCards
    ? [rectOf(rows[0]).top, rectOf(rows[rows.length - 1]).bottom]
    : [frame.top, frame.bottom];
  const isNear = (/** @type {DOMRect} */ rect) =>
    rect.bottom > top - REACH &&
    rect.top < bottom + REACH &&
    rect.right > frame.left - REACH &&
    rect.left < frame.right + REACH;
  const [passed, near] = [new Set(rows), /** @type {Element[]} */ ([])];
  let hasMetOther = false;
  const enters = (/** @type {Element} */ each) => {
    if (passed.has(each) || near.length > MAX_SEARCHED) return false;
    const isOther =
      each !== holder &&
      matches(each, TABLE_SELECTOR) &&
      !holder.contains(each) &&
      queryAll(each, 'td,[role$=cell]').length > 3;
    const rect = rectOf(each);
    // What follows another table is that one's.
    if (isOther && rect.top >= bottom - 1) hasMetOther = true;
    else if (isOther && rect.bottom <= top + 1) near.length = kept;
    return !isOther && !hasMetOther && (!rect.height || isNear(rect)) && !matches(each, 'h1,h2,h3,h4,[role=tablist]');
  };
  let kept = 0;
  for (let outer = /** @type {Element | null} */ (holder); outer && !hasMetOther; outer = parentOf(outer)) {
    kept = near.length;
    for (const node of descend(outer, enters)) if (node instanceof Element && isRendered(node)) near.push(node);
    passed.add(outer);
  }
  return near;
}

/** @param {Element} control @returns {boolean} */
const isOff = (control) =>
  [control, parentOf(control) ?? control].some(
    (each) =>
      matches(each, ':disabled,[aria-disabled=true],[disabled]') ||
      DISABLED_CLASS.test(attributeOf(each, 'class') ?? ''),
  ) || getComputedStyle(control).pointerEvents === 'none';

/** @param {Element} element @returns {boolean} */
function isControl(element) {
  // Such a button sends a form, as the Next of a checkout does.
  const sends =
    (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
    element.type === 'submit' &&
    element.form?.method === 'post';
  if (sends || tidy(textOf(element)).length > MAX_LABEL_CHARS || !isSeen(element)) return false;
  return (
    matches(element, CONTROL_SELECTOR) ||
    (!queryOne(element, CONTROL_SELECTOR) && (hasHandler(element) || getComputedStyle(element).cursor === 'pointer'))
  );
}

/** @param {Element} control @param {boolean} isInPager @returns {'next' | 'previous' | 'more' | ''} */
function turnOf(control, isInPager) {
  const text = tidy(textOf(control)) || (attributeOf(control, 'value') ?? '');
  const holders = [
    control,
    ...firstElementsIn(control, 3),
    ...(control.parentElement?.childElementCount === 1 ? [control.parentElement] : []),
  ];
  const given = holders.flatMap((each) =>
    ['aria-label', 'title', 'rel', 'alt'].flatMap((name) => attributeOf(each, name) || []),
  );
  const labels = [text, ...given].map(folded);
  if (labels.some((label) => NEXT.test(label))) return 'next';
  if (labels.some((label) => PREVIOUS.test(label))) return 'previous';
  if (MORE.test(labels[0])) return 'more';
  // Any other words say that it does something else, such as `Next month`.
  if (
    labels.some((label) => /\p{L}{2}/u.test(label) && !/^(chevron|arrow|navigate|keyboard)_/.test(label)) ||
    /\d/.test(text)
  ) {
    return '';
  }
  const classes = holders.map((each) => `${attributeOf(each, 'class')} ${attributeOf(each, 'data-testid')}`).join(' ');
  const looks =
    `${text} ${iconHint(control)} ${classes.match(/next|prev|last|first/gi)?.join(' ') ?? ''}`.toLowerCase();
  if (!isInPager || /last|first|double|chevrons|angles|skip|[>›]\s*[>›|]|[<‹|]\s*[<‹]/.test(looks)) return '';
  const isMirrored = getComputedStyle(control).direction === 'rtl';
  if (/next|prev/.test(looks)) return looks.includes('next') ? 'next' : 'previous';
  const [isRight, isLeft] = [/right|forward|[>›»→❯▶]/.test(looks), /left|back|before|[<‹«←❮◀]/.test(looks)];
  return isRight === isLeft || (isMirrored && !text) ? '' : isRight ? 'next' : 'previous';
}

/** @param {Element} element @returns {boolean} Whether it stands among the numbers of pages, or in what is named a pager. */
function isInPager(element) {
  let level = 0;
  const isPager = (/** @type {Element} */ each) =>
    /pag(er|in)/i.test(['class', 'aria-label', 'id', 'data-testid'].map((name) => attributeOf(each, name)).join()) ||
    (textOf(each).length < 200 && /\d\D+\d|12/.test(textOf(each)));
  return !!climb(element, (each) => ++level > 4 || isPager(each)) && level <= 4;
}

/** @param {Element[]} near @returns {{ next?: Element, isFirst: boolean } | null} By a pager's numbers alone. */
function byNumbers(near) {
  const numbered = near.filter(
    (each) => /^\d{1,5}$/.test(textOf(each).trim()) && !closest(each, 'select,[role=combobox]'),
  );
  const numberOf = (/** @type {Element} */ each) => Number(textOf(each));
  const links = numbered.filter((each) => isControl(each) && isInPager(each));
  const isMarked = (/** @type {Element} */ each) =>
    matches(each, '[aria-current]:not([aria-current=false])') ||
    /active|current|selected/i.test(attributeOf(each, 'class') ?? '');
  const isBesideLink = (/** @type {Element} */ each) =>
    links.some(
      (link) => Math.abs(numberOf(link) - numberOf(each)) === 1 && Math.abs(rectOf(link).top - rectOf(each).top) < 16,
    );
  const isUnlinked = (/** @type {Element} */ each) => !links.some((link) => numberOf(link) === numberOf(each));
  const current =
    numbered.find((each) => isMarked(each) && isBesideLink(each)) ??
    numbered.find((each) => isUnlinked(each) && isBesideLink(each));
  if (!current) return null;
  return { next: links.findLast((link) => numberOf(link) === numberOf(current) + 1), isFirst: numberOf(current) <= 1 };
}

/** @param {Element} holder @param {Element[]} rows @returns {boolean} Whether a screen of its height has no rows. */
function hasBlankRoom(holder, rows) {
  const outer = wrapperOf(holder);
  const drawn = rows
    .filter((row) => isSaid(textOf(row)))
    .map(rectOf)
    .sort((one, other) => one.top - other.top);
  const { top, height } = rectOf(outer);
  let edge = top - outer.scrollTop;
  const end = edge + Math.max(height, outer.scrollHeight);
  const room = Math.min(innerHeight, scrollerOf(holder, 'y').clientHeight) / 2;
  for (const rect of drawn) {
    if (rect.height && rect.top - edge > room) return true;
    edge = Math.max(edge, rect.height ? rect.bottom : edge);
  }
  return drawn.length > 0 && end - edge > room && end - top > 2 * room;
}

/** @param {Element} holder @returns {string} The decimal mark of its language, if the page names one. */
function decimalMarkOf(holder) {
  const marked = climb(holder, (each) => attributeOf(each, 'lang'));
  try {
    const [locale] = Intl.NumberFormat.supportedLocalesOf((marked && attributeOf(marked, 'lang')) || []);
    return locale ? new Intl.NumberFormat(locale, { numberingSystem: 'latn' }).format(1.5)[1] : '';
  } catch {
    return '';
  }
}

/** @param {Protocol.On<Protocol.LookAround>} request @returns {Protocol.Surroundings} */
export function lookAround({ id, isRow }) {
  const element = holderWithId(id);
  const holder = isRow ? holderOf(element) : element;
  const rows = rowsIn(holder, isRow ? element : null);
  const near = elementsAround(holder, rows);
  const controls = near
    .filter(isControl)
    .filter((each, _, all) => !all.some((outer) => outer !== each && outer.contains(each)));
  const turns = controls.map((control) => ({ control, turn: turnOf(control, isInPager(control)) }));
  const usable = (/** @type {string} */ wanted) => {
    const all = turns.filter(({ turn }) => turn === wanted).map(({ control }) => control);
    // Beside `›`, `»` leads to the last page.
    const control = all.find((each) => !/^[«»]$/.test(textOf(each).trim())) ?? all[0];
    return control && (isOff(control) ? null : control);
  };
  const numbers = byNumbers(near);
  const isArrow = (/** @type {Element | null | undefined} */ control) => !!control && !/\p{L}/u.test(textOf(control));
  const [named, more] = [usable('next'), usable('more')];
  const next = named === null ? null : (isArrow(named) && numbers?.next) || named || numbers?.next || more;
  const texts = near.map(textOf).filter((text) => text.length < 120);
  const ranges = texts.flatMap((text) => {
    const found = RANGE.exec(text)
      ?.slice(1)
      .map((figure) => Math.min(1e9, Number(figure.replace(/\D/g, ''))));
    return found ? [/** @type {[number, number, number]} */ (found)] : [];
  });
  return {
    holder: placeIdOf(holder),
    hasBlankRoom: hasBlankRoom(holder, rows),
    next: next ? mentionOf(identify(next)) : null,
    hasEarlier: numbers ? !numbers.isFirst : !!usable('previous') && named !== undefined && !named,
    ranges: ranges.slice(0, 20),
    decimalMark: decimalMarkOf(holder),
  };
}
