// How each kind of target is called. A caller resolves to whatever holds the tensors that are the user's to dispose of.
import * as tf from 'tilewise';
import * as linalg from 'tilewise/linalg';
import * as npy from 'tilewise/npy';
import * as safetensors from 'tilewise/safetensors';

const MOST_ELEMENTS = 12;

export const lookUp = (scope, path) => path.split('.').reduce((inner, key) => inner?.[key], scope);

/** Datasets are lazy, so their faults show only once they are read. */
async function read(result) {
  if (result instanceof tf.Optimizer) return result.dispose();
  if (!(result instanceof tf.data.Dataset || result?.[Symbol.asyncIterator])) return result;
  const elements = [];
  try {
    for await (const element of result) {
      if (elements.push(element) % 3 === 1) element?.enqueue?.(element.batch);
      if (elements.length === MOST_ELEMENTS) break;
    }
  } catch (error) {
    tf.dispose(elements);
    throw error;
  }
  return elements;
}

/** Calls the method on a queue that is being filled, and then closes and empties that. */
async function onQueue(kind, method, [options, contents, ...args]) {
  const queue = new kind(options);
  const start = async (name, ...rest) => queue[name](...rest);
  const calls = [start('enqueueMany', contents), start(method, ...args), start('close'), start('dequeueUpTo', 3)];
  queue.dispose();
  const outcomes = await Promise.allSettled(calls);
  const failure = outcomes.find(({reason}, i) => reason && (i === 1 || !reason.code));
  if (!failure) return outcomes.map(({value}) => value);
  tf.dispose(outcomes);
  throw failure.reason;
}

export const callers = {
  function: (path) => {
    const call = lookUp(tf, path) ?? npy[path] ?? safetensors[path] ?? linalg[path];
    return async (args) => read(await call(...args));
  },
  constructor: (path) => (args) => new tf[path](...args).toTensor(),
  method:
    (path) =>
    async ([receiver, ...args]) => {
      const isOurs = [tf.Tensor, tf.TensorBuffer, tf.data.Dataset].some((type) => receiver instanceof type);
      if (!isOurs || !receiver[path]) throw new Error(`${path}: the receiver has no such method`);
      // A dataset may have a billion elements, all of which some steps would be right to read.
      const bounded = receiver instanceof tf.data.Dataset ? receiver.take(4 * MOST_ELEMENTS) : receiver;
      return read(await bounded[path](...args));
    },
  queue(path) {
    const [kind, method] = path.split('#');
    return (args) => onQueue(lookUp(tf, kind), method, args);
  },
};
