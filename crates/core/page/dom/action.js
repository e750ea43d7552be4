// The state of the current action. `act/` writes it; the layers below read it, to tell the action's own changes from
// the page's.

/** @import { Moves, Setting } from '../widgets/setting.js' */

/**
 * @typedef {object} Guard
 * @property {string[]} types The events that it looks at.
 * @property {(target: Element) => boolean} admits
 * @property {'waiting' | 'delivered' | 'missed' | 'stopped'} state
 * @property {() => unknown} [onArrival] Called when the pointer arrives, before the page hears of it.
 * @property {(target: Element) => boolean} [isMissed] Whether a release there means that the target has moved away.
 * @property {Element | null} stray What a stopped event would have reached.
 *
 * @typedef {object} Action
 * @property {boolean} isActive From just before its input until its result has been observed.
 * @property {number} endings How often an action was ended from outside. A wait that sees this grow gives up.
 * @property {number} start When it began, by this document's clock.
 * @property {number} frameLag How far the animations' clock was behind then. It goes by frames, which may come late.
 * @property {number} changesAtStart What `causedChanges` was then.
 * @property {number | null | undefined} loadedBy The action that loaded this document, to which all of the document's
 *   work belongs. Null once the document has been acted on.
 * @property {Guard | null} guard What checks its input on arrival.
 * @property {{ setting: Setting, moves: Moves<Protocol.Held> } | null} setting The widget that it is setting.
 * @property {HTMLInputElement | null} chooser The file input whose chooser it tried to open.
 * @property {boolean} startsDownload Whether it followed a link that downloads. The browser says so only once the
 *   server answers.
 * @property {number} wait How many milliseconds its target may take to be ready.
 * @property {boolean} continues Whether it has sent input already.
 * @property {boolean} wasHandedOver Whether a person has had the task, so that what others typed is not shown.
 * @property {boolean} isInserting Whether the page script is itself putting text into a field.
 * @property {boolean} isNearSecret Whether the page may show a secret.
 * @property {Protocol.ClipboardItem[]} clipboard What the task has copied, if the page is allowed to read it.
 * @property {Event | null} lastKey The last key that was pressed.
 * @property {Protocol.Prompt[]} prompts The browser's prompts that were kept from opening, and not yet reported.
 */

/** @type {Action} */
export const action = {
  isActive: false,
  endings: 0,
  start: 0,
  frameLag: 0,
  changesAtStart: 0,
  loadedBy: undefined,
  guard: null,
  setting: null,
  chooser: null,
  startsDownload: false,
  wait: 0,
  continues: false,
  wasHandedOver: false,
  isInserting: false,
  isNearSecret: false,
  clipboard: [],
  lastKey: null,
  prompts: [],
};

/** The animations' clock is never exact to less than a frame. */
const FRAME_MS = 20;

/** @param {Animation} animation @param {number} start @returns {boolean} */
export const hasBegunSince = ({ startTime }, start) =>
  startTime === null || Number(startTime) >= start - Math.max(action.frameLag + 1, FRAME_MS);
