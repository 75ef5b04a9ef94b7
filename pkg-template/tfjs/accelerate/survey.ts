// Finds out whether a layers model or an optimizer is all tfjs's own, and notices when anything in it is changed.
import {losses, serialization, type Variable} from '@tensorflow/tfjs-core';
import {UNKNOWN, type Settings} from './routine.js';

/** A layer, a cell, an activation, a regularizer, an optimizer and so on. */
export interface Part {
  getClassName(): string;
  [field: string]: unknown;
}

/** tfjs's classes that do the same on every call with the same fields and variables. Noise that they upload is seen to differ. */
const OWN_CLASSES =
  `Adadelta Adagrad Adam Adamax Momentum RMSProp SGD Model Functional Sequential InputLayer L1L2 MaxNorm UnitNorm
  NonNeg MinMaxNorm elu selu relu relu6 linear sigmoid hardSigmoid softplus softsign tanh softmax logSoftmax gelu gelu_new mish swish
  ReLU LeakyReLU PReLU ELU ThresholdedReLU Softmax Activation Dense Embedding Flatten RepeatVector Reshape Permute Masking Conv1D
  Conv2D Conv3D Conv2DTranspose Conv3DTranspose SeparableConv2D DepthwiseConv2D Cropping2D UpSampling2D ZeroPadding2D RNN SimpleRNN
  SimpleRNNCell GRU GRUCell LSTM LSTMCell StackedRNNCells ConvLSTM2D ConvLSTM2DCell TimeDistributed Bidirectional Dropout
  SpatialDropout1D GaussianNoise GaussianDropout AlphaDropout Add Multiply Average Maximum Minimum Concatenate Dot BatchNormalization
  LayerNormalization MaxPooling1D MaxPooling2D MaxPooling3D AveragePooling1D AveragePooling2D AveragePooling3D GlobalMaxPooling1D
  GlobalMaxPooling2D GlobalAveragePooling1D GlobalAveragePooling2D Rescaling CenterCrop Resizing`.split(/\s+/);

/** Fields that change as a model runs without changing what it does, and the optimizer, which has a survey of its own. */
const IGNORED_FIELDS = ['iterations_', 'isTraining', 'history', 'stopTraining_', 'testFunction', 'optimizer_'];
const IGNORED = Symbol();

/** The functions that `accelerate` has put into parts. Any other is the user's, and may do anything. */
export const ownFunctions = new WeakSet<object>();

const isPart = (value: unknown): value is Part => typeof (value as Part | undefined)?.getClassName === 'function';

const registeredClasses = () => serialization.SerializationMap.getMap().classNameMap;
/** An app may later register a class of its own under one of tfjs's names. */
const FIRST_REGISTERED = {...registeredClasses()};

export function isOwnClass(part: Part): boolean {
  const name = part.getClassName();
  const [registered] = FIRST_REGISTERED[name] ?? registeredClasses()[name] ?? [];
  return OWN_CLASSES.includes(name) && (registered as unknown) === part.constructor;
}

/** The terms that a layer adds to the loss. */
const lossTermsOf = (part: Part): unknown[] => (part._losses as unknown[] | undefined) ?? [];

/** tfjs adds a term for each regularized weight, and only its source tells that function from one given to `addLoss`. */
const hasOwnLossTerms = (part: Part): boolean =>
  lossTermsOf(part).every((term) => String(part.addWeight).includes(String(term)));

/** Whether a model's `loss` or `metrics` only names tfjs's own. */
function namesOwn(given: unknown): boolean {
  if (typeof given === 'function') return Object.values<unknown>(losses).includes(given);
  return typeof given !== 'object' || given === null || Object.values(given).every(namesOwn);
}

function isOwn(part: Part): boolean {
  const isForeign = ([field, value]: [string, unknown]) =>
    typeof value === 'function' && field !== 'loss' && !IGNORED_FIELDS.includes(field) && !ownFunctions.has(value);
  const hasOwnLosses = namesOwn(part.loss) && hasOwnLossTerms(part);
  return isOwnClass(part) && hasOwnLosses && namesOwn(part.metrics) && !Object.entries(part).some(isForeign);
}

/** `root` and all the parts within it. Initializers have done their work by now. */
export function partsOf(root: Part): Set<Part> {
  const parts = new Set([root]);
  for (const part of parts) {
    for (const [field, value] of Object.entries(part)) {
      if (IGNORED_FIELDS.includes(field) || field.endsWith('Initializer')) continue;
      for (const item of [value].flat()) if (isPart(item)) parts.add(item);
    }
  }
  return parts;
}

const variablesOf = (part: Part): Variable[] =>
  ((part._trainableWeights ?? []) as {val: Variable}[]).map(({val}) => val);

/** The parts within `root` and their fields, at one moment. */
export class Survey {
  readonly settings: Settings;
  readonly #parts: {part: Part; values: unknown[]; lossCount: number}[];
  readonly #variables: {variable: Variable; trainable: boolean}[];

  constructor(readonly root: Part) {
    const parts = [...partsOf(root)];
    this.#parts = parts.map((part) => ({
      part,
      values: Object.entries(part).map(([field, value]) => (IGNORED_FIELDS.includes(field) ? IGNORED : value)),
      lossCount: lossTermsOf(part).length,
    }));
    this.#variables = parts.flatMap(variablesOf).map((variable) => ({variable, trainable: variable.trainable}));
    this.settings = parts.every(isOwn) ? Symbol() : UNKNOWN;
  }

  holdsFor(root: Part): boolean {
    if (root !== this.root) return false;
    for (const {part, values, lossCount} of this.#parts) {
      const present = Object.values(part);
      if (present.length !== values.length || lossTermsOf(part).length !== lossCount) return false;
      for (let at = 0; at < values.length; at++)
        if (values[at] !== IGNORED && !Object.is(values[at], present[at])) return false;
    }
    return this.#variables.every(({variable, trainable}) => variable.trainable === trainable);
  }
}

/** Gives a function that gives the settings of its argument, which it surveys again whenever that has changed. */
export function surveyor(prepare: (root: Part) => void = () => {}): (root: Part) => Settings {
  let latest: Survey | undefined;
  return (root) => {
    if (latest?.holdsFor(root)) return latest.settings;
    prepare(root);
    latest = new Survey(root);
    return latest.settings;
  };
}
