// Runs a layers model's steps under `compile`. tfjs's own loops, callbacks and checks stay as they are, and call these.
import {concat, slice, tidy, type Tensor} from '@tensorflow/tfjs-core';
import {discardMasks, redirectDropout} from './dropout.js';
import {Routine, releaseOnDispose} from './routine.js';
import {ownFunctions, surveyor, type Part} from './survey.js';

/** From a batch's inputs, targets and weights to its loss and metrics. */
type Step = (batch: Tensor[]) => Tensor[];
type Tensors = Tensor | Tensor[];

interface Optimizer extends Part {
  iterations: number;
  incrementIterations(): void;
}

interface Schedule {
  epochs?: number;
  initialEpoch?: number;
  batchesPerEpoch?: number;
}

/** The members of tfjs's `LayersModel` that are replaced or called, most of which it keeps to itself. */
interface LayersModel extends Part {
  optimizer: Optimizer;
  testFunction: Step;
  makeTrainFunction(): Step;
  makeTestFunction(): void;
  predictLoop(inputs: Tensors, batchSize?: number): Tensors;
  execute(inputs: unknown, outputs: unknown): Tensors;
  fitLoop(step: Step, data: Tensor[], names: string[], batchSize: number, epochs?: number, ...rest: unknown[]): unknown;
  fitDataset(dataset: {size: number | null}, schedule?: Schedule): unknown;
  dispose(): unknown;
}

/** It passes its work to a `model`, which it makes anew whenever it is built or compiled. */
interface Sequential extends LayersModel {
  model: LayersModel | undefined;
  build(...args: unknown[]): void;
}

export const isLayersModel = (model: unknown): model is LayersModel =>
  typeof (model as LayersModel | undefined)?.makeTrainFunction === 'function';

const isSequential = (model: LayersModel): model is Sequential => typeof model.add === 'function';

/** Tracing and planning a training step take about as long as this many plain steps save. */
const LEAST_STEPS = 40;
const DEFAULT_BATCH_SIZE = 32;

function replace<Model extends Part>(model: Model, methods: Partial<Model>): void {
  for (const method of Object.values(methods)) ownFunctions.add(method as object);
  Object.assign(model, methods);
}

/** tfjs keeps a step's metrics, and leaves them to its caller to dispose of. */
function unkept(tensor: Tensor): Tensor {
  if (!tensor.kept) return tensor;
  const copy = tensor.clone();
  tensor.dispose();
  return copy;
}

function inBatches(inputs: Tensor[], batchSize: number, predict: (batch: Tensor[]) => Tensors): Tensors {
  const [count] = inputs[0].shape;
  const results: Tensor[][] = [];
  for (let start = 0; start < count; start += batchSize) {
    const size = Math.min(batchSize, count - start);
    results.push(tidy(() => [predict(inputs.map((x) => slice(x, start, size)))].flat()));
  }
  const joined = results[0].map((_, output) => concat(results.map((batch) => batch[output])));
  return joined.length === 1 ? joined[0] : joined;
}

/** The compiled forms of one model's steps. */
class Steps {
  readonly #routines;
  /** How many steps of training and testing have run, and how many will have when the present loop ends. */
  #taken = 0;
  #expected = 0;

  constructor(readonly model: LayersModel) {
    const {makeTrainFunction, makeTestFunction, predictLoop, execute} = model;
    let cells: ReturnType<typeof redirectDropout> = [];
    const surveyModel = surveyor(() => (cells = redirectDropout(model)));
    const surveyOptimizer = surveyor();
    const settings = () => [surveyModel(model)];
    const routine = <Args extends unknown[], Result>(
      plain: (...args: Args) => Result,
      all = settings,
      traced = plain,
    ) =>
      new Routine(plain, all, (...args: Args) => {
        const result = traced(...args);
        discardMasks(cells);
        return result;
      });
    const train = (batch: Tensor[]) => makeTrainFunction.call(model)(batch);
    // tfjs leaves its step in a field, which holds ours.
    const {testFunction} = model;
    makeTestFunction.call(model);
    const test = model.testFunction;
    model.testFunction = testFunction;
    this.#routines = {
      train: routine(
        train,
        () => [...settings(), surveyOptimizer(model.optimizer)],
        (batch) => train(batch).map(unkept),
      ),
      test: routine(test),
      predict: routine((inputs: Tensors, batchSize: number) => predictLoop.call(model, inputs, batchSize)),
      execute: routine((inputs: unknown, outputs: unknown) => execute.call(model, inputs, outputs)),
    };
  }

  /** A loop of this many steps begins. */
  expect(steps: number): void {
    this.#expected = Math.max(this.#expected, this.#taken + (steps || 0));
  }

  train(batch: Tensor[]): Tensor[] {
    const {optimizer} = this.model;
    const {iterations} = optimizer;
    // An optimizer's first step makes its variables, so no later one has the same trace.
    if (!this.#repaysPlans() || iterations === 0) return this.#routines.train.plain(batch);
    const results = this.#routines.train.call(batch);
    if (optimizer.iterations === iterations && optimizer.incrementIterations) optimizer.incrementIterations();
    return results;
  }

  test(batch: Tensor[]): Tensor[] {
    return this.#repaysPlans() ? this.#routines.test.call(batch) : this.#routines.test.plain(batch);
  }

  predict(inputs: Tensors, batchSize: number): Tensors {
    const {predict} = this.#routines;
    const all = [inputs].flat();
    if (all[0].shape[0] <= batchSize) return predict.call(inputs, batchSize);
    return tidy(() => inBatches(all, batchSize, (batch) => predict.call(batch, batchSize)));
  }

  execute(inputs: unknown, outputs: unknown): Tensors {
    return this.#routines.execute.call(inputs, outputs);
  }

  release(): void {
    for (const routine of Object.values(this.#routines)) routine.release();
  }

  #repaysPlans(): boolean {
    this.#taken++;
    return Math.max(this.#taken, this.#expected) >= LEAST_STEPS;
  }
}

const epochsIn = (epochs = 1, initialEpoch = 0): number => (epochs ?? 1) - (initialEpoch ?? 0);

function attach(model: LayersModel): Steps {
  const steps = new Steps(model);
  const {fitLoop, fitDataset} = model;
  replace(model, {
    makeTrainFunction: () => (batch) => steps.train(batch),
    makeTestFunction: () => void (model.testFunction = (batch) => steps.test(batch)),
    predictLoop: (inputs, batchSize = DEFAULT_BATCH_SIZE) => steps.predict(inputs, batchSize),
    execute: (inputs, outputs) => steps.execute(inputs, outputs),
    fitLoop(step, data, names, batchSize, epochs, ...rest) {
      steps.expect(Math.ceil(data[0].shape[0] / batchSize) * epochsIn(epochs));
      return fitLoop.call(model, step, data, names, batchSize, epochs, ...rest);
    },
    fitDataset(dataset, schedule) {
      steps.expect(
        (schedule?.batchesPerEpoch ?? dataset?.size ?? 0) * epochsIn(schedule?.epochs, schedule?.initialEpoch),
      );
      return fitDataset.call(model, dataset, schedule);
    },
  });
  return steps;
}

export function accelerateLayers(model: LayersModel): void {
  let steps: Steps | undefined;
  if (isSequential(model)) {
    const {build, execute} = model;
    steps = model.model && attach(model.model);
    replace(model, {
      build(...args) {
        build.apply(model, args);
        steps?.release();
        steps = attach(model.model!);
      },
      execute: (inputs, outputs) =>
        model.built ? model.model!.execute(inputs, outputs) : execute.call(model, inputs, outputs),
    });
  } else {
    steps = attach(model);
  }
  releaseOnDispose(model, () => steps?.release());
  ownFunctions.add(model.dispose);
}
