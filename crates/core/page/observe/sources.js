// Fetches what is needed to tell where in its sources a built script threw.

const MAX_CHARS = 32 << 20;

/** @param {Protocol.ReadSource} request @returns {Promise<string | null>} */
export async function readSource({ url, isScript }) {
  try {
    const response = await fetch(url, { mode: 'same-origin', redirect: 'error' });
    const text = response.ok ? await response.text() : '';
    if (!text || text.length > MAX_CHARS) return null;
    if (!isScript) return text;
    // https://tc39.es/ecma426/#sec-linking-generated-code
    const comment = /^sourceMappingURL=(\S+)\s*$/.exec(text.slice(text.lastIndexOf('sourceMappingURL=')));
    return response.headers.get('sourcemap') ?? comment?.[1] ?? null;
  } catch {
    return null;
  }
}
