// Lists Rust's exports and elementwise rows. Each needs a rule that cases/ checks, or a reason here.
import assert from 'node:assert/strict';
import {readFileSync, readdirSync} from 'node:fs';
import {createRequire} from 'node:module';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import esbuild from 'esbuild';

const WHOLE = 'takes only integers or bools';
const COMPILER = 'only `compile` and other exports run this row';

/** A gradient that reaches one of these is an error. Exports that take no tensor need no entry. */
const WITHOUT_RULE = {
  eye: 'its tensor is the constant 1',
  quantize: 'rounds to integers, and a zero gradient would hide that the weights are no longer trained',
  quantized_rows: WHOLE,
  sparse_reshape: WHOLE,
  hash_buckets: WHOLE,
  token_splits: WHOLE,
  confusion_matrix: WHOLE,
  from_rgba: WHOLE,
  to_rgba: 'its bytes go to a canvas',
  true_points: WHOLE,
  list_offsets: WHOLE,
  all: WHOLE,
  any: WHOLE,
  in_top_k: 'only an async function calls it, which no gradient can be taken of',
  set_difference: 'only an async function calls it, which no gradient can be taken of',

  bitwiseAnd: WHOLE,
  bitwiseOr: WHOLE,
  bitwiseXor: WHOLE,
  bitwiseNot: WHOLE,
  leftShift: WHOLE,
  rightShift: WHOLE,
  populationCount: WHOLE,
  logicalAnd: WHOLE,
  logicalOr: WHOLE,
  logicalXor: WHOLE,
  logicalNot: WHOLE,
  pow: COMPILER,
  clipByValue: COMPILER,
  hardSwish: COMPILER,
  sixthTimesGate: COMPILER,
  timesHardSigmoid: COMPILER,
  timesSigmoid: COMPILER,
};

const at = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));

/** The tables are not public, so this builds a copy of the package from its source, with the cases running on that copy. */
const {outputFiles} = await esbuild.build({
  stdin: {
    contents: `
      export {EXPORTS} from './pkg-template/generated/exports.ts';
      export {RULES} from './pkg-template/gradients/rules/index.ts';
      export {ROWS} from './pkg-template/gradients/rules/rows.ts';
      export {CASES} from './tests/gradients/cases/index.mjs';
      export {differentiateOnce} from './tests/gradients/differences.mjs';`,
    resolveDir: at(''),
  },
  alias: {tilewise: at('pkg-template/index.ts'), 'tilewise/linalg': at('pkg-template/linalg/index.ts')},
  bundle: true,
  write: false,
  platform: 'node',
  logLevel: 'error',
});
const bundle = {};
new Function('module', 'require', outputFiles[0].text)(bundle, createRequire(import.meta.url));
const {EXPORTS, RULES, ROWS, CASES, differentiateOnce} = bundle.exports;

const takesTensors = ({kinds}) => kinds.some((kind) => kind.startsWith('tensor'));
/** The compiler calls its own exports below the tape. */
const isForPlans = (name) => readFileSync(at('src/bindings/compile.rs'), 'utf8').includes(`fn ${name}(`);
const exportNames = Object.keys(EXPORTS).filter((name) => takesTensors(EXPORTS[name]) && !isForPlans(name));
const rowNames = readdirSync(at('src/ops/elementwise')).flatMap((file) => {
  const rows = readFileSync(at(`src/ops/elementwise/${file}`), 'utf8').matchAll(/\b(?:row|function)!\("(\w+)"/g);
  return Array.from(rows, ([, name]) => name);
});

test('every export and row has either a rule or a reason', () => {
  assert.ok(exportNames.length > 80 && rowNames.length > 60, 'the lists were found');
  const lacking = [...exportNames.filter((name) => !RULES[name]), ...rowNames.filter((name) => !ROWS[name])];
  assert.deepEqual(
    lacking.filter((name) => !WITHOUT_RULE[name]),
    [],
    'these have neither',
  );
  assert.deepEqual(
    Object.keys(WITHOUT_RULE).filter((name) => !lacking.includes(name)),
    [],
    'these reasons are out of date',
  );
});

test('every rule has a case that holds it to finite differences', () => {
  const unused = new Set();
  for (const table of [RULES, ROWS]) {
    for (const [name, rule] of Object.entries(table)) {
      unused.add(name);
      table[name] = (...args) => {
        unused.delete(name);
        rule(...args);
      };
    }
  }
  CASES.forEach(differentiateOnce);
  // It takes only integers, and has a rule because tfjs's specs ask for one.
  assert.deepEqual([...unused], ['one_hot']);
});
