// What comes out of a call.

/** @typedef {{ ref: string, role: string, name: string }} Ref A ref, such as `e5`, and what it names. */

/**
 * A tool as a model is told of it.
 * @typedef {object} ToolSpec
 * @property {string} name
 * @property {string} description
 * @property {{ type: 'object', properties: Record<string, object>, required?: string[] }} parameters
 */

/**
 * The text for a model, and the same facts for a program.
 * @typedef {object} Reply
 * @property {string} text
 * @property {string} url
 * @property {string} title
 * @property {Ref[]} refs
 * @property {{ kind: 'alert' | 'confirm' | 'prompt' | 'leave_page', message: string, default_text: string } | null} dialog
 * @property {string[]} downloads
 * @property {string[]} notes
 * @property {unknown} data The tool's result as data, such as a script's value, a table's rows or the tabs.
 * @property {string | null} screenshot A PNG, in Base64.
 */

/** A call that failed. Its message is written for a model, and the task goes on. */
export class TabhandError extends Error {
  name = 'TabhandError';
  /** @type {'not_done' | 'partly_done'} After `not_done`, the page is untouched. */
  outcome = 'not_done';
  /** @type {string[]} What a script had downloaded when it stopped. */
  downloads = [];
  /** @type {Ref | null} What lies over the target. */
  cover = null;
  /** @type {Ref | null} What has taken the place of a stale ref. */
  replacement = null;
  /** @type {number | null} The seconds after which the same call may work, as when a server is full. */
  retryAfter = null;

  /**
   * @param {import('./tools.js').ErrorKind} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/**
 * The reply in an MCP tool result. Throws the error, if it holds one.
 * @param {{ content: { type: string, data?: string }[], structuredContent: Reply & { error?: TabhandError & { retry_after?: number } } }} result
 * @returns {Reply}
 */
export function readResult({ content, structuredContent: facts }) {
  if (facts.error) {
    const { kind, message, outcome, cover, replacement, downloads = [], retry_after: retryAfter = null } = facts.error;
    throw Object.assign(new TabhandError(kind, message), { outcome, cover, replacement, downloads, retryAfter });
  }
  return { ...facts, screenshot: content.find((block) => block.type === 'image')?.data ?? null };
}

/**
 * What a model reads of a call, whether or not it failed.
 * @param {Promise<Reply>} call
 * @param {boolean} images Whether it can be shown one.
 * @returns {Promise<Pick<Reply, 'text' | 'screenshot'>>}
 */
export async function forModel(call, images) {
  try {
    const { text, screenshot } = await call;
    if (images || !screenshot) return { text, screenshot };
    return { text: `${text}\nyou cannot be shown the screenshot, so go by the page's text`, screenshot: null };
  } catch (error) {
    if (error instanceof TabhandError) return { text: error.message, screenshot: null };
    throw error;
  }
}
