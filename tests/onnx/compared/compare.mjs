import {inspect} from 'node:util';
import {modelOf} from '../files.mjs';
import {asFeeds, assertClose, outputsOf, withSession} from '../support.mjs';
import {ort} from './peers/reference.mjs';

/** Asserts that the model that `fill` writes gives what it does on onnxruntime-web, on every run, as later ones may follow a plan. */
export async function assertAgrees(fill, {opset, functions, ...tolerance} = {}) {
  const model = modelOf(fill, {opset, functions});
  const want = await outputsOf(model, {graphOptimizationLevel: 'disabled'}, ort);
  await withSession(model.bytes, async (session) => {
    for (let run = 0; run < 4; run++) {
      const got = Object.values(await session.run(asFeeds(model.feeds, ort)));
      want.forEach((each, at) =>
        assertClose(got[at], each, {...tolerance, label: `${tolerance.label ?? ''} output ${at}`}),
      );
    }
  });
}

/** `assertAgrees` for one node. Its first input is fed, and so is any other that is marked as `{fed}`. */
export function assertNode(op, [first, ...rest], attributes = {}, {outputs = 1, ...options} = {}) {
  const fill = (graph) => {
    const inputs = [graph.input(first), ...rest.map((each) => (each?.fed ? graph.input(each.fed) : each))];
    return graph.node(op, inputs, attributes, outputs);
  };
  const shapes = [first, ...rest].map((each) => `[${(each?.fed ?? each)?.dims ?? each ?? ''}]`);
  return assertAgrees(fill, {label: `${op} ${shapes} ${inspect(attributes)}`, ...options});
}
