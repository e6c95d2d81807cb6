// Which folder may import which, and no cycles among the imports that remain at run time.
import { createNodeResolver, importX } from 'eslint-plugin-import-x';

const LIBRARY = 'libs/elasticjob/src';

/** From the bottom up. A folder may use the code of its own layer and those below, and the types of any but `nest`. */
const LAYERS = [
  ['support'],
  ['registry', 'schedule'],
  ['config', 'cluster', 'shard', 'firing', 'execution', 'listener'],
  ['compat', 'history'],
  ['operations', 'alerts', 'metrics'],
  ['runtime'],
  ['nest'],
];

const nest = { regex: '^@nestjs/|^\\.\\./(\\.\\./)*nest/', message: 'Only nest/ may depend on Nest.' };
const driver = { regex: '^zookeeper(/|$)|/zookeeper/keeper/', message: 'Only registry/zookeeper/ uses the driver.' };
const outside = {
  regex: '^nestjs-elasticjob|^(\\.\\./)+(index\\.js|(console|testing)/src/|apps/|test/)',
  message: 'The library does not depend on its own entry point, or on what is built on it.',
};

const upwards = (layer) =>
  LAYERS.slice(layer + 1)
    .flat()
    .map((folder) => ({
      regex: `^(\\.\\./)+${folder}/`,
      allowTypeImports: true,
      message: `${folder}/ is in a higher layer.`,
    }));

const forbid = (files, patterns) => ({
  files,
  ignores: ['**/*.spec.ts'],
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export const importRules = [
  forbid(['libs/*/src/**/*.ts', 'apps/*/src/**/*.ts'], [driver]),
  ...LAYERS.flatMap((folders, layer) =>
    folders.map((folder) =>
      forbid(
        [`${LIBRARY}/${folder}/**/*.ts`],
        [driver, outside, ...upwards(layer), ...(folder === 'nest' ? [] : [nest])],
      ),
    ),
  ),
  forbid([`${LIBRARY}/registry/zookeeper/**/*.ts`], [nest, outside, ...upwards(1)]),
  {
    files: ['{libs,apps}/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/ignore': ['node_modules'],
      'import-x/resolver-next': [
        createNodeResolver({ extensions: ['.ts', '.tsx'], extensionAlias: { '.js': ['.ts', '.tsx'] } }),
      ],
    },
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
];
