import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

export default [
  {ignores: ['.tools', 'pkg', 'pkg-template/generated', 'target']},
  js.configs.recommended,
  ...ts.configs.recommended,
  {
    languageOptions: {globals: {...globals.browser, ...globals.node}},
    rules: {
      eqeqeq: ['error', 'always', {null: 'ignore'}],
      '@typescript-eslint/no-empty-object-type': ['error', {allowInterfaces: 'always'}],
    },
  },
];
