/* global THREADS */
// onnxruntime-web on a converted model, or on a one-operator model, with weights as initialisers and data in its own layout.
import * as ort from 'onnxruntime-web/wasm';
import {onnx} from '../node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js';
import {expose, modelInput, permute} from './page.js';

ort.env.wasm.numThreads = THREADS;
ort.env.wasm.wasmPaths = '/node_modules/onnxruntime-web/dist/';
const TYPES = {float32: 1, int32: 6, int64: 7, bool: 9};

function attribute([name, value]) {
  if (typeof value === 'string') return {name, type: 3, s: new TextEncoder().encode(value)};
  return Array.isArray(value) ? {name, type: 7, ints: value} : {name, type: 2, i: value};
}

async function prepareModel(url) {
  const session = await ort.InferenceSession.create(url);
  const [{name, shape, type: dtype}] = session.inputMetadata;
  const {data} = modelInput({shape, dtype});
  return {
    isAsync: true,
    run: () => session.run({[name]: new ort.Tensor(dtype, data, shape)}),
    read: (outputs) => Object.values(outputs).map((output) => output.data),
    free() {},
    close: () => session.release(),
  };
}

expose(async ({onnx: spec, nchw, converted}, given) => {
  if (converted) return prepareModel(`${converted}.onnx`);
  if (!spec) return null;
  const [opType, attributes = {}, ...constants] = spec;
  const inputs = [
    ...given.map((input, i) => (nchw ? permute(input, nchw[i]) : input)),
    ...constants.map(({int64}) => ({
      dtype: 'int64',
      shape: [int64.length],
      data: BigInt64Array.from(int64, BigInt),
      weight: true,
    })),
  ].map((input, i) => ({...input, name: `x${i}`}));
  const fed = inputs.filter(({weight}) => !weight);
  const graph = {
    name: 'job',
    node: [
      {
        opType,
        input: inputs.map(({name}) => name),
        output: opType === 'TopK' ? ['y', 'indices'] : ['y'],
        attribute: Object.entries(attributes).map(attribute),
      },
    ],
    input: fed.map(({name, dtype, shape}) => ({
      name,
      type: {tensorType: {elemType: TYPES[dtype], shape: {dim: shape.map((dimValue) => ({dimValue}))}}},
    })),
    initializer: inputs
      .filter(({weight}) => weight)
      .map(({name, dtype, shape, data}) => ({
        name,
        dataType: TYPES[dtype],
        dims: shape,
        rawData: new Uint8Array(data.buffer),
      })),
    output: [{name: 'y'}],
  };
  const model = onnx.ModelProto.encode({irVersion: 8, opsetImport: [{version: 18}], graph}).finish();
  const session = await ort.InferenceSession.create(model);
  const feeds = Object.fromEntries(fed.map(({name, dtype, data, shape}) => [name, new ort.Tensor(dtype, data, shape)]));
  return {
    isAsync: true,
    run: () => session.run(feeds),
    free() {},
    close: () => session.release(),
    read: ({y}) => [nchw ? permute({shape: y.dims, data: y.data}, nchw.at(-1)).data : y.data],
  };
});
