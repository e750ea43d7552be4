// The walk over the rendered page, which decides what a person can see.

import { contentOf, keepsBreaks, plainElements } from '../dom/content.js';
import { ABOVE, ACTS, BELOW, ON_SCREEN, SCROLLS } from '../dom/flags.js';
import { mayHaveGeneratedWords } from '../dom/generated.js';
import {
  boxOf,
  hasNoInk,
  isClippedAway,
  isWithin,
  meets,
  overflowsToViewport,
  overlap,
  pageBox,
  placeOf,
  rectOfText,
  screenBox,
  strokeBoxOf,
} from '../dom/geometry.js';
import { listening } from '../dom/hooks.js';
import { markOf } from '../dom/marks.js';
import { absolutes, canvases, fieldsAround, floatingElements, noteShadowRoot, rearranged } from '../dom/mutations.js';
import {
  ELEMENT,
  HOST_TAGS,
  LEAF_TAGS,
  SEEN,
  TEXT,
  UNSHOWN_TAGS,
  attributeOf,
  firstChildOf,
  firstElementOf,
  focusedElement,
  isRendered,
  matches,
  nextOf,
  parentOf,
  pathsTo,
  renderedChildren,
  shadowOf,
  tagOf,
  typeOf,
} from '../dom/nodes.js';
import { plainOf } from '../dom/plain.js';
import { isSaid, setOf } from '../dom/text.js';
import { scrollsAlong } from '../model/scrolling.js';
import { isOrdinary, showsText, whyUnseen } from '../model/sight.js';
import { joinTexts, shownTexts } from '../model/text.js';
import { decide } from '../model/trace.js';
import { POINTERS } from '../rules/clickable-boxes.js';
import { noteCutOff } from '../rules/cut-off.js';
import { drawnListOf } from '../rules/drawn-list.js';
import { fadesIn } from '../rules/fading-in.js';
import { formulas } from '../rules/formulas.js';
import { writeGeneratedWords } from '../rules/generated-words.js';
import { hangingBoxOf } from '../rules/hanging-content.js';
import { followsWindow } from '../rules/scripted-scrolling.js';
import { isTurnedAway } from '../rules/turned-away.js';
import { isUnendedFeed, keepsRoomForItems } from '../rules/undrawn-items.js';
import { isLetterBox } from '../rules/word-gaps.js';
import { bareName } from '../aria/link-names.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { recordOf } from '../identity/records.js';
import { liesOnCanvas, writeTextLayer } from './canvas.js';
import { writeFormula } from './code.js';
import { noteAddress, writeAreas, writeElement } from './describe.js';
import { movedItems } from './grids.js';
import { writeHoverControls } from './hover.js';
import { LONG_TEXT, splitAtScreen } from './screen-edges.js';
import { enterWidget, writeHiddenFields } from './widgets.js';
import { Writer } from './writer.js';

/** @import { Content, Plain } from '../dom/content.js' */
/** @import { Box, SizedBox } from '../dom/geometry.js' */
/** @import { Widget } from '../aria/widgets.js' */
/** @import { OpenWidget } from './widgets.js' */
/** @import { ScreenWindow } from './window.js' */
/** @import { More, RawNode } from './writer.js' */

/**
 * What an element hands down to its children.
 * @typedef {object} Scope
 * @property {Element} element
 * @property {Scope | null} up
 * @property {Box} reach What scrolling can bring into sight from here.
 * @property {Box} view What is in sight from here.
 * @property {number} place Of the element, or of the scroll box that it is in when that is off screen.
 * @property {boolean} isAway Whether that scroll box is off screen.
 * @property {boolean} straddles Whether its text must be placed piece by piece.
 * @property {boolean | undefined} showsText Worked out at its first text.
 * @property {boolean | undefined} isOrdinary Worked out at its first inline child.
 * @property {CSSStyleDeclaration} style
 * @property {SizedBox} rect
 * @property {boolean} pointer Whether an ancestor already accounts for a pointer cursor.
 * @property {string} control The role of the control that this is inside.
 * @property {number} flags LABEL, for the text of a label.
 * @property {{ seen: number, cards: Element | null } | null} run The long run whose items are below.
 * @property {string} tag
 * @property {boolean} isPlain Whether no attribute gives it a role, a name or a handler.
 * @property {boolean} isInRow
 * @property {number} level
 * @property {'' | 'pointer' | 'handler'} delegates What makes each of its children clickable in its place.
 * @property {OpenWidget | null} widget The widget that this helps to draw.
 * @property {Element | null} card One of those of its children that are cards.
 * @property {Scope | null} clipper The nearest box that cuts off its content and has no scroll bar.
 * @property {More | ''} more What it holds and does not show.
 * @property {boolean} isInLandmark Whether it is in a part that the site's next page may have too.
 * @property {boolean} stacks Whether its children may lie on each other.
 * @property {boolean} hasWords Whether a style sheet may add words to it.
 * @property {boolean} isReversed Whether it is a flex box that runs backwards.
 * @property {boolean} isNews Whether the current action added or revealed it.
 * @property {number} spare Until the writer has this many characters, nothing below is skipped.
 *
 * @typedef {object} WalkOptions
 * @property {ScreenWindow | null} window Set for a walk of the screen, which may skip what is off it.
 * @property {boolean} placed Whether nodes are told as on screen, above or below.
 * @property {boolean} links Whether links carry their address, and inline code its marks.
 * @property {boolean} positions Whether rows, cells and cards say where they stand.
 * @property {string} needle
 */

/**
 * The stack holds about 900 levels of this walk. Past the first figure wrappers are passed over; past the second, all.
 */
const FLAT_LEVEL = 300;
const MAX_LEVELS = 400;
const SHAPE_TAGS = setOf('path circle ellipse line polygon polyline rect use');

export class Walk {
  /** @param {WalkOptions} options */
  constructor(options) {
    this.options = options;
    this.window = options.window;
    /** Search and Markdown need to know where each line ends. */
    this.allowsFastPath = !options.needle && !options.links && !options.positions;
    this.out = new Writer(options.needle, options.positions);
    this.focused = focusedElement();
    this.screen = screenBox();
    this.controls = 0;
    this.pixels = 0;
    this.isCut = false;
    /** @type {Set<Node | undefined> | null} */
    this.skipped = null;
    /** @type {{ element: Element, id: number }[]} */
    this.frames = [];
    /** Elements that may hide a closed shadow root. @type {Element[]} */
    this.possibleHosts = [];
    /** @type {Map<Element, RawNode>} */
    this.overlays = new Map();
    /** Boxes that are out of the flow, and so may cover controls. @type {{ element: Element, rect: Box }[]} */
    this.layers = [];
    this.formulas = formulas();
    /** @type {[Element, RawNode][]} */
    this.controlNodes = [];
    /** The areas of image maps that were written. @type {Set<Element>} */
    this.areas = new Set();
    /** @type {Map<Element, Widget>} */
    this.widgets = new Map();
    this.drawnList = drawnListOf(this.focused);
    /** The places of rows and cells in their grids. @type {Map<RawNode, number>} */
    this.gridIndexes = new Map();
    /** @type {{ canvas: Element, rect: Box }[] | undefined} */
    this.canvasBoxes = undefined;
    this.isCopy = (/** @type {Box} */ rect) => canvases.size > 0 && liesOnCanvas(this, rect);
    /** The canvases that have a transparent copy of their text. @type {Set<Element>} */
    this.copiedCanvases = new Set();
    /** The nodes of what is drawn on each canvas. @type {Map<Element, RawNode[]>} */
    this.drawn = new Map();
    /** @type {Set<Element> | undefined} */
    this.floatingPaths = undefined;
  }

  /** @param {Element} element Walks it as if nothing above it clipped it. */
  from(element) {
    const style = getComputedStyle(element);
    const rect = boxOf(element);
    this.element(element, {
      element,
      up: null,
      reach: pageBox(),
      view: this.screen,
      place: ON_SCREEN,
      isAway: false,
      straddles: false,
      showsText: false,
      isOrdinary: false,
      style,
      rect,
      pointer: false,
      control: '',
      flags: 0,
      run: null,
      tag: '',
      isPlain: false,
      isInRow: false,
      level: 0,
      spare: 0,
      delegates: '',
      widget: null,
      card: null,
      clipper: null,
      more: '',
      isInLandmark: false,
      stacks: false,
      hasWords: false,
      isReversed: false,
      // A dialog that has just opened.
      isNews: this.window?.earlier?.walked.has(element) === false,
    });
    this.out.breakLine();
  }

  /** @param {Scope} scope */
  children(scope) {
    if (scope.hasWords) writeGeneratedWords(this.out, scope, '::before');
    const moved = rearranged.has(scope.element) || scope.isReversed ? movedItems(scope) : null;
    if (moved) for (const item of moved) this.node(item, scope);
    else this.childrenInOrder(scope);
    if (scope.hasWords) writeGeneratedWords(this.out, scope, '::after');
    if (scope.more) this.out.more(scope.more, scope.element, scope.place);
  }

  /** @param {Scope} scope */
  childrenInOrder(scope) {
    const { element, tag } = scope;
    const root = HOST_TAGS.has(tag) || tag.includes('-') ? shadowOf(element) : null;
    if (root) noteShadowRoot(root);
    if (scope.level >= FLAT_LEVEL) return this.flatly(scope);
    if (tag === 'slot' || (tag === 'details' && attributeOf(element, 'open') === null)) {
      const shown = renderedChildren(element).filter(
        (node) => tag === 'slot' || (node instanceof Element && tagOf(node) === 'summary'),
      );
      if (tag === 'details') decide(element, 'closedDetails');
      for (const node of shown) this.node(node, scope);
    } else if (root || !this.window?.visitLongRun(this, scope)) {
      const plain = root || scope.straddles || this.skipped ? null : plainElements.get(element);
      const content = plain && contentOf(element, plain);
      if (content && !content.keepsBreaks) return this.parts(content.parts, scope);
      for (let node = firstChildOf(root ?? element); node; node = nextOf(node)) this.node(node, scope);
    }
  }

  /** @param {Content['parts']} parts @param {Scope} scope Wholly in one place, so that no text needs measuring. */
  parts(parts, scope) {
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      if (typeof part !== 'string') this.element(part, scope);
      else if (!part) this.out.space();
      else if ((scope.showsText ??= showsText(null, scope, this.isCopy))) {
        this.out.text(part, scope.place | scope.flags, scope.element);
      }
    }
  }

  /** @param {Scope} scope Walks the controls and the text below it without recursion, whatever their depth. */
  flatly(scope) {
    const stack = renderedChildren(scope.element).reverse();
    for (let node; (node = stack.pop());) {
      const wrapper =
        node instanceof Element && (firstElementOf(node) || shadowOf(node)) && !matches(node, CONTROL_SELECTOR)
          ? node
          : null;
      if (!wrapper) this.node(node, scope);
      else if (isRendered(wrapper, SEEN)) for (const child of renderedChildren(wrapper).reverse()) stack.push(child);
    }
  }

  /** @param {Node} node @param {Scope} scope */
  node(node, scope) {
    const type = typeOf(node);
    if (type === TEXT) this.text(/** @type {Text} */ (node), scope);
    else if (type === ELEMENT && !this.skipped?.has(node)) this.element(/** @type {Element} */ (node), scope);
  }

  /** @param {Text} node @param {Scope} scope */
  text(node, scope) {
    const { data } = node;
    const breaks = data.includes('\n') && keepsBreaks(scope.style);
    if (!isSaid(data)) return breaks ? this.out.breakLine() : this.out.space();
    if (!(scope.showsText ??= showsText(node, scope, this.isCopy))) return;
    const write = (/** @type {string} */ text, /** @type {number} */ place) => {
      for (const [index, line] of (breaks ? text.split('\n') : [text]).entries()) {
        if (index) this.out.breakLine();
        if (isSaid(line) && !this.out.isFull()) this.out.text(line, place | scope.flags, scope.element);
      }
    };
    if (!scope.straddles) return write(data, scope.place);
    const rect = rectOfText(node);
    if (data.length < LONG_TEXT || !meets(rect, scope.view)) return write(data, placeOf(rect, scope.view));
    for (const [part, place] of splitAtScreen(node, scope.view)) {
      this.out.flush();
      write(part, place);
    }
  }

  /** @param {Element} element @param {Scope} up */
  element(element, up) {
    const plain = plainOf(element);
    const tag = plain?.tag ?? tagOf(element);
    const { out } = this;
    if (UNSHOWN_TAGS.has(tag)) return decide(element, 'unshownTag');
    if (tag === 'br') return out.breakLine();
    if (up.level > MAX_LEVELS || out.isFull()) {
      this.isCut = true;
      return decide(element, 'pastLimits');
    }
    // The shapes of a control's icon say nothing, and are slow to measure.
    const isInControl = up.control === 'link' || up.control === 'button';
    if (isInControl && plain && SHAPE_TAGS.has(tag) && !firstChildOf(element)) return decide(element, 'iconShape');
    // The index leaves out what is not displayed, and such an input may still have a label.
    const fields = fieldsAround.get(element) ?? (tag === 'input' ? [element] : null);
    const formula = this.formulas.size ? this.formulas.get(element) : undefined;
    if (plain?.flows && !formula && !fields && !up.widget && this.inLine(element, plain, up)) {
      return decide(element, tag === 'a' ? 'field' : 'inLine');
    }
    const own = boxOf(element);
    let rect = own.width > 1 === own.height > 1 ? own : (strokeBoxOf(element) ?? own);
    if (rect.height > 1 && !meets(rect, up.reach)) rect = hangingBoxOf(element, up.reach) ?? rect;
    const hasArea = rect.width > 1 && rect.height > 1;
    const floats = !plain && floatingElements.has(element);
    if (!floats && (plain || !fields) && this.window?.skips(this, element, rect, up)) return;
    if (fields && writeHiddenFields(this, element, fields, up)) return decide(element, 'standIn');
    if (!floats && !plain && fields && this.window?.skips(this, element, rect, up)) return;
    // A row's text is joined into one line, where a link that is a block needs the spaces of the long way.
    if (plain?.tag === 'a' && !up.isInRow && hasArea && meets(rect, up.reach)) {
      const place = up.isAway || !this.options.placed ? up.place : placeOf(rect, up.view);
      if ((plain.flows || !(plain.mark || hasNoInk(plain.style))) && this.plainLink(element, plain, place, up)) {
        return decide(element, 'field');
      }
    }

    const style = plain?.style ?? getComputedStyle(element);
    const { display } = style;
    let isShown = isRendered(element, SEEN);
    if (!isShown) {
      this.window?.noteHidden(element);
      if (display !== 'contents' && writeHoverControls(this, element, up)) return decide(element, 'shownOnHover');
      if (display !== 'contents') decide(element, whyUnseen(element));
      if (hasArea && fadesIn(element, style, rect, up)) out.more('fading', element, up.isAway ? up.place : BELOW);
      // Children may make themselves visible again, and an element that has no box of its own still has content.
      if (display !== 'contents' && !isRendered(element, { opacityProperty: true })) {
        return writeTextLayer(this, element, up);
      }
      isShown = display === 'contents' && style.visibility === 'visible';
    }
    if (up.stacks && isTurnedAway(element, style)) {
      decide(element, 'turnedAway');
      return this.window?.noteHidden(element);
    }
    const scope = this.scopeOf(element, up, style, display === 'contents' ? up.rect : rect, floats);
    const isClipped = (!hasArea || floats || (!plain && absolutes.has(element))) && isClippedAway(style);
    if (!plain && !isWithin(scope.rect, scope.reach)) this.escape(scope);
    if (isClipped || !meets(scope.rect, scope.reach)) {
      if (!this.holdsFloating(element) && (hasArea || isClippedAway(style))) {
        decide(
          element,
          isShown && writeHoverControls(this, element, up) ? 'shownOnHover' : isClipped ? 'clippedAway' : 'outOfReach',
        );
        if (!isClipped) noteCutOff(element, rect, up);
        return this.window?.noteHidden(element);
      }
      isShown &&= !hasArea && isWithin(rect, scope.reach);
    }
    scope.tag = tag;
    scope.isPlain = !!plain;
    if (!isShown) scope.showsText = false;
    if (fields || up.widget) enterWidget(this, scope, fields);
    if (tag === 'rt' && isShown && out.run) return void out.readings.push(joinTexts([...shownTexts(element)]));
    if (!plain && hasArea && isShown && (floats || absolutes.has(element))) this.layers.push({ element, rect });
    const hasBox = display !== 'inline' && display !== 'contents' && !display.startsWith('ruby');
    const isBlock = hasBox && !isLetterBox(element, style, rect);
    const breaks = isBlock && !display.startsWith('inline') && display !== 'math';
    const scrolls = hasBox && !LEAF_TAGS.has(tag) && style.overflowY !== 'visible' && this.clip(scope);
    if (scrolls === null && !this.holdsFloating(element)) {
      decide(element, 'shutBox');
      return this.window?.noteHidden(element);
    }

    scope.stacks = display === 'grid' || rearranged.has(element);
    if (rect.height > this.screen.bottom && !up.isAway && !scrolls && keepsRoomForItems(element, rect)) {
      scope.more = 'undrawn';
    }
    if (!plain && isUnendedFeed(element)) scope.more = 'unloaded';
    scope.isReversed = display.endsWith('flex') && style.flexDirection.endsWith('reverse');
    scope.hasWords = isShown && !scope.control && !scope.widget && (plain?.hasWords ?? mayHaveGeneratedWords(element));
    const outerMark = out.mark;
    out.mark = (plain?.mark ?? markOf(element, tag, style)) || outerMark;

    if (breaks) out.breakLine();
    else if (isBlock) out.space();
    this.window?.enter(this, element, scope);
    if (formula) writeFormula(this, formula, scope);
    else if (isShown && scrolls !== null) writeElement(this, scope, tag, scrolls ? SCROLLS : 0, hasArea);
    else if (!LEAF_TAGS.has(tag)) this.children(scope);
    if (tag === 'img' && isShown) writeAreas(this, scope);
    if (isShown && scope.showsText === false && !scope.widget) decide(element, 'textUnseen');
    out.mark = outerMark;
    if (breaks) out.breakLine();
    else if (isBlock) out.space();
  }

  /**
   * Most elements of a text are links and spans in a line that is wholly in one place, and need no measuring.
   * @param {Element} element @param {Plain} plain @param {Scope} up
   * @returns {boolean} False if it is not that simple.
   */
  inLine(element, plain, up) {
    const { tag, style } = plain;
    if (!this.allowsFastPath || up.straddles || (this.window && up.place !== ON_SCREEN)) return false;
    if (!(up.isOrdinary ??= isOrdinary(up))) return false;
    if (tag === 'a') return this.plainLink(element, plain, up.place, up);
    if (listening.has(element) || (tag === 'span' && shadowOf(element)) || !isRendered(element, SEEN)) return false;
    if ((!up.control && POINTERS.test(style.cursor) !== up.pointer) || up.delegates) return false;
    this.window?.walked.add(element);
    const { parts, holdsElements, keepsBreaks } = contentOf(element, plain);
    if (holdsElements || keepsBreaks) {
      const scope = this.scopeOf(element, up, style, up.rect, false);
      scope.tag = tag;
      scope.showsText = scope.isOrdinary = true;
      scope.straddles = false;
      this.children(scope);
    } else if (parts[0]) this.out.text(/** @type {string} */ (parts[0]), up.place | up.flags, element);
    else if (parts.length) this.out.space();
    return true;
  }

  /**
   * @param {Element} link @param {Plain} plain @param {number} place @param {Scope} up
   * @returns {boolean} False unless it holds text and no more.
   */
  plainLink(link, plain, place, up) {
    const hasState = plain.hasStateClass || (up.tag === 'li' && plainElements.get(up.element)?.hasStateClass);
    const name = this.allowsFastPath && !hasState && !this.out.mark && link !== this.focused && bareName(link, plain);
    if (!name) return false;
    const { href } = contentOf(link, plain);
    const node = this.out.add('link', name, place | ACTS);
    node.id = recordOf(link, { role: 'link', name, icon: '', near: '' }, true, href).id;
    if (up.isInLandmark && place === ON_SCREEN) noteAddress(node, link);
    this.controls++;
    this.window?.walked.add(link);
    if (this.window) this.controlNodes.push([link, node]);
    return true;
  }

  /**
   * @param {Element} element
   * @param {Scope} up
   * @param {CSSStyleDeclaration} style
   * @param {SizedBox} rect
   * @param {boolean} floats
   * @returns {Scope}
   */
  scopeOf(element, up, style, rect, floats) {
    // A transformed ancestor anchors a fixed box like an absolute one:
    // https://www.w3.org/TR/css-transforms-1/#transform-rendering
    const isFixed = floats && style.position === 'fixed' && !(element instanceof HTMLElement && element.offsetParent);
    const view = isFixed ? this.screen : up.view;
    const isAway = up.isAway && !isFixed;
    const place = isAway || !this.options.placed ? up.place : placeOf(rect, view);
    return {
      element,
      up,
      reach: isFixed ? this.screen : up.reach,
      view,
      place,
      isAway,
      straddles:
        this.options.placed &&
        !isAway &&
        (place === ON_SCREEN ? !isWithin(rect, view) : rect.height < 2 || (place === ABOVE && up.straddles)),
      showsText: undefined,
      isOrdinary: undefined,
      style,
      rect,
      pointer: up.pointer,
      control: up.control,
      flags: up.flags,
      run: up.run,
      tag: '',
      isPlain: false,
      isInRow: up.isInRow,
      level: up.level + 1,
      spare: up.spare,
      delegates: '',
      widget: up.widget,
      card: null,
      clipper: isFixed ? null : up.clipper,
      more: '',
      isInLandmark: up.isInLandmark,
      stacks: false,
      hasWords: false,
      isReversed: false,
      isNews: up.isNews,
    };
  }

  /** @param {Element} element @returns {boolean} */
  holdsFloating(element) {
    this.floatingPaths ??= pathsTo([...floatingElements].filter((each) => isRendered(each, SEEN)).map(parentOf));
    return this.floatingPaths.has(element);
  }

  /** @param {Scope} scope Only the boxes round its anchor clip it: https://www.w3.org/TR/CSS22/visufx.html#overflow */
  escape(scope) {
    const { element, style } = scope;
    if (style.position !== 'absolute' && style.position !== 'fixed') return;
    let anchor = element instanceof HTMLElement ? element.offsetParent : null;
    if (anchor === document.body && getComputedStyle(anchor).position === 'static') anchor = null;
    let outer = scope;
    while (outer.up && outer.element !== anchor) outer = outer.up;
    scope.reach = style.position === 'fixed' && !anchor ? this.screen : outer.reach;
    [scope.view, scope.clipper] = [outer.view, outer.clipper];
    if (this.options.placed && !outer.isAway) [scope.place, scope.isAway] = [placeOf(scope.rect, scope.view), false];
  }

  /**
   * @param {Scope} scope Narrowed to the element's own box.
   * @returns {boolean | null} Whether it scrolls; null if it is shut.
   */
  clip(scope) {
    const { element, style, rect } = scope;
    if (overflowsToViewport(element) || /^table-(row|header|footer)/.test(style.display)) return false;
    if (followsWindow(element)) {
      [scope.reach, scope.straddles] = [pageBox(), this.options.placed];
      return false;
    }
    const clipsX = style.overflowX !== 'visible';
    const clipsY = style.overflowY !== 'visible';
    const own = {
      left: clipsX ? rect.left : -Infinity,
      right: clipsX ? rect.right : Infinity,
      top: clipsY ? rect.top : -Infinity,
      bottom: clipsY ? rect.bottom : Infinity,
    };
    const reach = (scope.reach = overlap(scope.reach, own));
    if (reach.right - reach.left <= 1 || reach.bottom - reach.top <= 1) {
      scope.showsText = false;
      return null;
    }
    const scrollsX = scrollsAlong(element, 'x');
    const scrollsY = scrollsAlong(element, 'y');
    if (scrollsX) {
      [reach.left, reach.right] = [
        rect.left - (style.direction === 'rtl' ? element.scrollWidth : element.scrollLeft),
        Infinity,
      ];
    }
    if (scrollsY) {
      [reach.top, reach.bottom] = [
        rect.top - (style.flexDirection === 'column-reverse' ? element.scrollHeight : element.scrollTop),
        Infinity,
      ];
    }
    scope.clipper = scrollsX || scrollsY ? null : scope;
    scope.view = overlap(scope.view, own);
    scope.isAway = scope.place !== ON_SCREEN;
    scope.straddles = this.options.placed && !scope.isAway && (scope.straddles || scrollsY);
    return scrollsY || (scrollsX && tagOf(element) !== 'pre' && tagOf(element) !== 'code');
  }
}
