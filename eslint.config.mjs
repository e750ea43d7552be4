import fs from 'node:fs';
import path from 'node:path';
import js from '@eslint/js';
import globals from 'globals';

const DECLARATION = /^(?:async function|function\*?|class|const|let) ([\w$]+)/gm;

/**
 * The scripts of one folder are joined into one function, so each sees the top-level names of the others.
 * @param {string} folder
 */
function sharedScope(folder) {
  const absolute = path.join(import.meta.dirname, folder);
  const files = fs.existsSync(absolute) ? fs.readdirSync(absolute).filter((file) => file.endsWith('.js')) : [];
  const source = files.map((file) => fs.readFileSync(path.join(absolute, file), 'utf8')).join('\n');
  const shared = Object.fromEntries([...source.matchAll(DECLARATION)].map((match) => [match[1], 'writable']));
  return {
    files: [`${folder}/*.js`],
    languageOptions: { sourceType: 'script', globals: shared },
    rules: {
      'no-redeclare': ['error', { builtinGlobals: false }],
      'no-unused-vars': ['error', { vars: 'local' }],
    },
  };
}

export default [
  { ignores: ['target/'] },
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  sharedScope('crates/core/page'),
  sharedScope('crates/core/page/hooks'),
];
