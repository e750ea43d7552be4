import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/'] },
  js.configs.recommended,
  { rules: { curly: ['error', 'multi-line'] } },
  { files: ['**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  { files: ['crates/backend/**/*.js'], languageOptions: { globals: { tabhand: 'readonly' } } },
  {
    // These files are joined into one function, so only the type checker can tell which names are defined.
    files: ['crates/core/page/**/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: {
      'no-undef': 'off',
      'no-redeclare': ['error', { builtinGlobals: false }],
      'no-unused-vars': ['error', { vars: 'local' }],
    },
  },
];
