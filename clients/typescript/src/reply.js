// What comes out of a call.

/** @typedef {{ ref: string, role: string, name: string }} Ref A ref, such as `e5`, and what it names. */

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
 * @property {unknown} data The value of a script or an expression, or a table's columns and rows.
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
 * @param {{ content: { type: string, data?: string }[], structuredContent: Reply & { error?: TabhandError } }} result
 * @returns {Reply}
 */
export function readResult({ content, structuredContent: facts }) {
  if (facts.error) {
    const { kind, message, outcome, cover, replacement, downloads = [] } = facts.error;
    throw Object.assign(new TabhandError(kind, message), { outcome, cover, replacement, downloads });
  }
  return { ...facts, screenshot: content.find((block) => block.type === 'image')?.data ?? null };
}

/**
 * What a model reads of a call, whether or not it failed.
 * @param {Promise<Reply>} call
 * @returns {Promise<Pick<Reply, 'text' | 'screenshot'>>}
 */
export async function forModel(call) {
  try {
    const { text, screenshot } = await call;
    return { text, screenshot };
  } catch (error) {
    if (error instanceof TabhandError) return { text: error.message, screenshot: null };
    throw error;
  }
}
