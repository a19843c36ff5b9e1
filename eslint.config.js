import js from '@eslint/js';
import globals from 'globals';

const inBrowsers = ['api/console/**', 'api/clients/js/*.js'];

export default [
    { ignores: ['build*/', 'api/clients/js/types/'] },
    js.configs.recommended,
    {
        linterOptions: { reportUnusedDisableDirectives: 'error' },
        rules: {
            curly: ['error', 'multi-line'],
            eqeqeq: ['error', 'always', { null: 'ignore' }],
            'no-eval': 'error',
            'no-implied-eval': 'error',
            'no-throw-literal': 'error',
            'no-var': 'error',
            'prefer-const': ['error', { destructuring: 'all' }],
        },
    },
    { ignores: inBrowsers, languageOptions: { globals: globals.nodeBuiltin } },
    { files: [...inBrowsers, 'tests/browser/**'], languageOptions: { globals: globals.browser } },
];
