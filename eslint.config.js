import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/', 'build-*/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'max-lines-per-function': ['error', 50],
      'prefer-const': 'error',
    },
  },
  {
    // These files are joined into one script. tsc checks the names that they share.
    files: ['client/html/assets/*.js'],
    languageOptions: { sourceType: 'script', globals: globals.browser },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  {
    files: ['tests/**/*.js'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
