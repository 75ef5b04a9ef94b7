// What the bare `jsc` shell lacks: text codecs, and the little of node:test and node:assert that the tests of the ops use.
globalThis.TextEncoder = class {
  encode = (text) => Uint8Array.from(unescape(encodeURIComponent(text)), (unit) => unit.charCodeAt(0));
  encodeInto = (text, bytes) => bytes.set(this.encode(text));
};
globalThis.TextDecoder = class {
  decode = (bytes = []) => decodeURIComponent(escape(String.fromCharCode(...bytes)));
};

let [ran, failed] = [0, 0];
globalThis.report = () => print(`${ran} ran, ${failed} failed`);

export function test(name, body) {
  ran++;
  try {
    body();
  } catch (error) {
    failed++;
    print(`${name}: ${error}`);
  }
}

function same(a, b) {
  if (typeof a !== 'object' || a === null || b === null) return Object.is(a, b);
  const keys = Object.keys(a);
  return (
    a.constructor === b.constructor &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => same(a[key], b[key]))
  );
}

function ok(holds, message = 'assertion failed') {
  if (!holds) throw new Error(message);
}

export default {
  ok,
  fail: (message) => ok(false, message),
  equal: (a, b, message = `${a} is not ${b}`) => ok(Object.is(a, b), message),
  deepEqual: (a, b, message = `${a} is not ${b}`) => ok(same(a, b), message),
  throws(call, expected) {
    const matches = (error) =>
      expected instanceof RegExp
        ? expected.test(`${error}`)
        : error.name === expected.name && expected.message.test(error.message);
    try {
      call();
    } catch (error) {
      return ok(matches(error), `threw ${error}`);
    }
    ok(false, 'should have thrown');
  },
};
