// Stands in for tfjs-core's jasmine_util and test_util, so that its specs run through either entry.
// Stricter than the original in one way: NaN and each infinity match only themselves.
/* global describe, beforeAll, beforeEach, afterEach, expect */
const {tf, backendName, standalone} = globalThis.conformance;

export const ALL_ENVS = {};
export const NODE_ENVS = {};
export const SYNC_BACKEND_ENVS = {};
export const BROWSER_ENVS = {skip: true};
export const CHROME_ENVS = {skip: true};
export const HAS_WORKER = {skip: true};
export const HAS_NODE_WORKER = {skip: true};
export class TestKernelBackend {}
export const ENGINE = standalone ? undefined : tf.engine();

export function describeWithFlags(name, constraints, body) {
  if (constraints?.skip) return;
  describe(name, () => {
    if (!standalone) {
      beforeAll(async () => {
        ENGINE.reset();
        tf.env().set('IS_TEST', true);
        await tf.setBackend(backendName);
      });
      beforeEach(() => ENGINE.startScope());
      afterEach(() => {
        ENGINE.endScope();
        ENGINE.disposeVariables();
      });
    } else {
      afterEach(() => tf.disposeVariables());
    }
    body({name: backendName, backendName, isDataSync: true});
  });
}

export const TEST_EPSILON_FLOAT16 = 0.1;
export const testEpsilon = () => 1e-3;

const flatten = (x) => (Array.isArray(x) || ArrayBuffer.isView(x) ? [...x].flatMap(flatten) : [x]);
const nesting = (x) => (Array.isArray(x) || ArrayBuffer.isView(x) ? `${x.length},${nesting(x[0])}` : '');

function close(a, b, epsilon) {
  if (typeof a === 'string' || typeof b === 'string') return String(a) === String(b);
  return +a === +b || (Number.isNaN(a) && Number.isNaN(b)) || Math.abs(a - b) <= epsilon;
}

export function expectArraysClose(actual, wanted, epsilon = 1e-3) {
  if (ArrayBuffer.isView(actual) && ArrayBuffer.isView(wanted) && actual.constructor !== wanted.constructor) {
    throw new Error(`got a ${actual.constructor.name}, want a ${wanted.constructor.name}`);
  }
  if (Array.isArray(actual) && Array.isArray(wanted) && nesting(actual) !== nesting(wanted)) {
    throw new Error(`got nesting ${nesting(actual)} want ${nesting(wanted)}`);
  }
  const [got, want] = [flatten(actual), flatten(wanted)];
  if (got.length !== want.length) throw new Error(`got ${got.length} values, want ${want.length}`);
  const at = want.findIndex((value, i) => !close(got[i], value, epsilon ?? 1e-3));
  if (at >= 0) throw new Error(`value ${at}: got ${got[at]}, want ${want[at]}`);
  expect().nothing();
}

export const expectArraysEqual = (actual, wanted) => expectArraysClose(actual, wanted, 0);
export const expectNumbersClose = expectArraysClose;

export function expectValuesInRange(values, low, high) {
  const stray = [...values].find((value) => !(value >= low && value <= high));
  if (stray !== undefined) throw new Error(`${stray} is outside [${low}, ${high}]`);
}

export function expectPromiseToFail(start, done) {
  start().then(
    () => done.fail(),
    () => done(),
  );
}

export const encodeString = (text) => new TextEncoder().encode(text);

export function encodeStrings(strings) {
  return strings.map((s) => (Array.isArray(s) ? encodeStrings(s) : encodeString(s)));
}
