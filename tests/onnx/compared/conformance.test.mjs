// ONNX's own tests of single nodes, of small models, and of layers that PyTorch exported.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {BinaryReader} from '@bufbuild/protobuf/wire';
import {unzipSync} from 'fflate';
import {Tensor} from 'tilewise/onnx';
import {TYPE_CODES} from '../files.mjs';
import {assertClose, test, withSession} from '../support.mjs';
import {onnxWheel} from './sources.mjs';

const DATA = /^onnx\/backend\/test\/data\/((?:node|simple|pytorch-\w+)\/\w+)\/(model\.onnx|test_data_set_0\/)/;
const files = unzipSync(readFileSync(onnxWheel()), {filter: ({name}) => DATA.test(name)});

/** What a session may be refused for: what the manual says is not supported. */
const UNSUPPORTED =
  /ops that tilewise lacks|element type \d+ is not|only weights may be|sequences and maps stay|the attribute (broadcast|is_test|consumed_inputs) is not/;

const LEFT_OUT = [
  // They expect the draws of NumPy's generator.
  /bernoulli|training_dropout(_default|_mask|_default_mask)?$/,
  // They align the corners of a length that is not rounded. onnxruntime and PyTorch use the result's own.
  /resize_downsample_scales_\w+_align_corners/,
  // Scan had other inputs in opset 8.
  /test_scan_sum$/,
];

function tensorIn(bytes) {
  const [reader, dims, listed] = [new BinaryReader(bytes), [], []];
  let [type, raw] = [undefined, new Uint8Array(0)];
  while (reader.pos < reader.len) {
    const [field, wire] = reader.tag();
    if (field === 1) dims.push(reader.uint32());
    else if (field === 2) type = Object.keys(TYPE_CODES)[Object.values(TYPE_CODES).indexOf(reader.uint32())];
    else if (field === 5) for (const end = reader.uint32() + reader.pos; reader.pos < end;) listed.push(reader.int32());
    else if (field === 6) listed.push(reader.string());
    else if (field === 9) raw = reader.bytes();
    else reader.skip(wire);
  }
  const Data = type === 'float16' ? Uint16Array : new Tensor(type, []).data.constructor;
  return new Tensor(type, listed.length ? Data.from(listed) : new Data(raw.slice().buffer), dims);
}

function widened(tensor) {
  if (tensor.type !== 'float16') return tensor;
  const bits = new Uint16Array(tensor.data.buffer);
  const values = Array.from(bits, (half) => {
    const [sign, exponent, fraction] = [half >> 15 ? -1 : 1, (half >> 10) & 31, half & 1023];
    if (exponent === 31) return fraction ? NaN : sign * Infinity;
    return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
  });
  return new Tensor('float32', values, tensor.dims);
}

const check = (file) =>
  withSession(files[file], async (session) => {
    const given = (kind, at) => tensorIn(files[file.replace('model.onnx', `test_data_set_0/${kind}_${at}.pb`)]);
    const results = await session.run(
      Object.fromEntries(session.inputNames.map((name, at) => [name, given('input', at)])),
    );
    session.outputNames.forEach((name, at) => {
      const want = given('output', at);
      assert.equal(results[name].type, want.type);
      // The expected float16s were rounded after every step.
      assertClose(
        widened(results[name]),
        widened(want),
        want.type === 'float16' ? {relative: 4e-3, absolute: 2e-3} : {relative: 1e-3},
      );
    });
  });

test("ONNX's tests pass, but for those that are refused as unsupported", async () => {
  const [failures, refused] = [[], []];
  let passed = 0;
  for (const file of Object.keys(files).filter((name) => name.endsWith('model.onnx'))) {
    const [, name] = file.match(DATA);
    if (LEFT_OUT.some((pattern) => pattern.test(name))) continue;
    await check(file).then(
      () => passed++,
      ({message}) => (UNSUPPORTED.test(message) ? refused : failures).push(`${name}: ${message.replace(/\s+/g, ' ')}`),
    );
  }
  assert.equal(failures.join('\n'), '');
  assert.deepEqual({passed, refused: refused.length}, {passed: 1457, refused: 435});
});
