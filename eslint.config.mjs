import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', 'crates/core/page/dist/'] },
  js.configs.recommended,
  { rules: { curly: ['error', 'multi-line'] } },
  { files: ['**/*.js'], ignores: ['clients/**'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.mjs', 'clients/**/*.js'], languageOptions: { globals: globals.node } },
  { files: ['backends/**/*.js'], languageOptions: { sourceType: 'script' } },
  { files: ['crates/backend/**/*.js'], languageOptions: { globals: { tabhand: 'readonly' } } },
  { files: ['crates/core/page/{format,viewer}.js'], languageOptions: { sourceType: 'script' } },
];
