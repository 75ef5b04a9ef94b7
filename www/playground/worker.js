// Runs the visitor's code away from the page, so that an endless loop can be stopped.
import * as tf from 'tilewise';

const MOST_CELLS = 1200;
const MOST_TENSORS = 60;
const AsyncFunction = (async () => {}).constructor;

function describe(name, value) {
  if (Array.isArray(value) && value[0] instanceof tf.Tensor)
    return value.flatMap((x, i) => describe(`${name}[${i}]`, x));
  return tf.tidy(() => {
    const x = tf.clone(value);
    const data = x.size <= MOST_CELLS ? [...x.dataSync()] : [];
    const number = (each) =>
      `${typeof each === 'number' && !Number.isInteger(each) ? Number(each.toPrecision(3)) : each}`;
    const complex = (_, i) => `${number(data[2 * i])}${data[2 * i + 1] < 0 ? '' : '+'}${number(data[2 * i + 1])}j`;
    const cells = x.dtype === 'complex64' ? Array.from({length: data.length / 2}, complex) : data.map(number);
    return [{name, shape: x.shape, dtype: x.dtype, cells, tooLarge: x.size > MOST_CELLS}];
  });
}

self.onmessage = async ({data: code}) => {
  const shown = [];
  const show = (named) => {
    const entries = Object.entries(named instanceof tf.Tensor || Array.isArray(named) ? {tensor: named} : named);
    if (shown.length < MOST_TENSORS) shown.push(...entries.flatMap(([name, value]) => describe(name, value)));
  };
  try {
    await new AsyncFunction('tf', 'show', code)(tf, show);
    self.postMessage({shown: shown.slice(0, MOST_TENSORS)});
  } catch (error) {
    self.postMessage({error: error?.name === 'Error' ? error.message : String(error)});
  }
};
