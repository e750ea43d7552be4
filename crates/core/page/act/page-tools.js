// The tools that a page itself offers to agents: https://webmachinelearning.github.io/webmcp/

import { beginAction } from './settle.js';

/**
 * @typedef {{ name: string, description?: string, origin: string, inputSchema?: { properties?: object } }} Tool
 * @typedef {{ getTools?(): Promise<Tool[]>, executeTool(tool: Tool, input: object): Promise<string | null> }} ModelContext
 */

/** @returns {ModelContext | undefined} */
const context = () => Reflect.get(Document.prototype, 'modelContext', document);

/** @returns {Promise<Tool[]>} Those of another origin's frame are not this site's. */
const ownTools = async () => ((await context()?.getTools?.()) ?? []).filter((tool) => tool.origin === self.origin);

/** @returns {Promise<Protocol.PageTool[]>} */
export const pageTools = async () =>
  (await ownTools()).map(({ name, description, inputSchema }) => ({
    name,
    description: description ?? '',
    inputs: Object.keys(inputSchema?.properties ?? {}),
  }));

/** @param {Protocol.RunPageTool} request @returns {Promise<Protocol.PageToolResult>} */
export async function runPageTool({ name, inputs }) {
  const tool = (await ownTools()).find((each) => each.name === name);
  if (!tool) return { threw: 'the page no longer has this tool' };
  beginAction();
  try {
    return { returned: (await context()?.executeTool(tool, JSON.parse(inputs))) ?? '' };
  } catch (error) {
    return { threw: String(error) };
  }
}
