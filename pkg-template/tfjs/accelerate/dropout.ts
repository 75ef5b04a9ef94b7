// tfjs draws dropout's noise in JavaScript, which a plan cannot do again. Within a trace, our generator draws the same numbers.
import {add, dispose, div, dropout, engine, floor, mul, tidy, type Tensor} from '@tensorflow/tfjs-core';
import {tracing} from '../../core/tracing.js';
import {randomUniform} from '../../ops/random/distributions.js';
import {TilewiseBackend} from '../backend.js';
import {wrap} from '../compile.js';
import {isOwnClass, ownFunctions, partsOf, type Part} from './survey.js';

type Keywords = {training?: boolean};

interface DropoutLayer extends Part {
  rate: number;
  seed: number | undefined;
  getNoiseShape(x: Tensor): number[] | undefined;
  call(inputs: Tensor | Tensor[], keywords: Keywords): Tensor | Tensor[];
}

interface Cell extends Part {
  dropoutMask: Tensor | Tensor[] | null;
  recurrentDropoutMask: Tensor | Tensor[] | null;
}

const DROPOUT_LAYERS = ['Dropout', 'SpatialDropout1D'];
/** These throw away their cell's masks at the start of each call. */
const RECURRENT_LAYERS = ['SimpleRNN', 'GRU', 'LSTM', 'ConvLSTM2D'];

const isOneOf = (names: readonly string[], part: Part): boolean =>
  names.includes(part.getClassName()) && isOwnClass(part);

/** What tfjs's `dropout` gives, to the bit. */
function dropOut(x: Tensor, rate: number, noiseShape = x.shape, seed?: number): Tensor {
  const isTraced = tracing.tracer && engine().backend instanceof TilewiseBackend;
  const isUsual = x.dtype === 'float32' && rate > 0 && rate < 1 && noiseShape.length === x.rank;
  if (!isTraced || !isUsual) return dropout(x, rate, noiseShape, seed);
  return tidy(() => {
    const drawn = randomUniform(noiseShape, 0, 1, 'float32', seed);
    const isKept = floor(add(wrap(drawn, drawn), 1 - rate));
    return mul(x, div(isKept, 1 - rate));
  });
}

function redirectLayer(layer: DropoutLayer): void {
  const {call} = layer;
  layer.call = (inputs, keywords) => {
    const [x, other] = [inputs].flat();
    const drops = keywords.training && layer.rate > 0 && layer.rate < 1 && !other && !layer._callHook;
    return drops
      ? dropOut(x, layer.rate, layer.getNoiseShape(x) ?? undefined, layer.seed)
      : call.call(layer, inputs, keywords);
  };
  ownFunctions.add(layer.call);
}

const dropOutOfOnes = (ones: Tensor, rate: number): Tensor => dropOut(ones, rate);

/** Makes the dropout within a model draw from our generator, and gives the cells that keep masks between calls. */
export function redirectDropout(model: Part): Cell[] {
  const parts = [...partsOf(model)];
  for (const layer of parts.filter((part) => isOneOf(DROPOUT_LAYERS, part) && !Object.hasOwn(part, 'call')))
    redirectLayer(layer as DropoutLayer);
  const cells = parts.filter((part) => isOneOf(RECURRENT_LAYERS, part)).map((layer) => layer.cell as Cell);
  ownFunctions.add(dropOutOfOnes);
  for (const cell of cells) cell.dropoutFunc ??= dropOutOfOnes;
  return cells;
}

/** No later call reads these masks, and a call that keeps a tensor cannot be skipped. */
export function discardMasks(cells: readonly Cell[]): void {
  for (const cell of cells) {
    dispose([cell.dropoutMask ?? [], cell.recurrentDropoutMask ?? []]);
    cell.dropoutMask = null;
    cell.recurrentDropoutMask = null;
  }
}
