// Padded batches whose consumer can put rows back, ahead of the input.
import {asTensor} from '../core/convert.js';
import {refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {Tensor} from '../core/tensor.js';
import {batch} from './batching.js';
import {checkHeld} from './checks.js';
import {collatePadded, combinePadded, type PaddingOptions} from './collate.js';
import {Rows} from './components.js';
import {Deque} from './deque.js';
import {held, mapTensors, share} from './element.js';
import {END, after, type Pass, type Step} from './pass.js';
import {QueueError, withCodes} from './queue-error.js';

const NAME = 'prependFromQueueAndPaddedBatch';

/** `rows` as new tensors, if they could be rows of `sample`, of which only the dtypes and ranks are read. */
function checkedRows(rows: unknown, sample: unknown, options: PaddingOptions): unknown {
  return combinePadded([sample, rows], options, (values, path, {shape: padded}) => {
    const {dtype, rank} = values[0] as Tensor;
    const tensor = asTensor(values[1], path, dtype);
    const shape = [-1, ...(padded ?? new Array<number>(rank - 1).fill(-1))];
    const fits = tensor.rank === rank && shape.every((length, axis) => length < 0 || length === tensor.shape[axis]);
    if (tensor.dtype !== dtype || !fits) {
      refuse(`${path} must be ${dtype} [${shape}], got ${tensor.dtype} [${tensor.shape}]`);
    }
    checkHeld(values[1], dtype, path);
    return share(tensor);
  });
}

export function requeuedBatch(source: Pass, size: number, options: PaddingOptions): Step {
  const waiting = new Deque<Rows>();
  let sample: unknown;
  let over = false;

  const append = op(NAME, (rows: unknown): void => {
    const tensors = checkedRows(rows, sample, options);
    const entry = new Rows(tensors);
    if (entry.left === 0) return;
    held(tensors);
    waiting.push(entry);
  });
  function enqueue(rows: unknown): void {
    const late = 'the iteration has ended; enqueue rows before asking for the next batch, and do not prefetch batches';
    if (over) throw new QueueError('Cancelled', late, NAME);
    withCodes(NAME, () => append(rows));
  }
  const takeWaiting = op(NAME, (): unknown => {
    const row = waiting.at(0).take();
    if (waiting.at(0).left === 0) waiting.shift();
    return row;
  });

  const merged = {next: () => (waiting.length ? takeWaiting() : source.next())};
  const batches = batch(
    merged,
    size,
    true,
    op(NAME, (group: unknown[]) => collatePadded(group, options)),
  );
  return {
    next: () =>
      after(batches.next(), (result) => {
        over ||= result === END;
        sample ??= mapTensors(result, (tensor) => tensor);
        return result === END ? END : {batch: result, enqueue};
      }),
    release() {
      over = true;
      batches.release?.();
      for (const rows of waiting.drain()) rows.dispose();
    },
  };
}
