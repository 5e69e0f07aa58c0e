// For the probes. .ci/steps/node.sh puts these two packages on NODE_PATH.
const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  { ignores: ['**/testdata/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' },
  },
];
