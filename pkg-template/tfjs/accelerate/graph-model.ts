// Runs a graph model's `execute`, which its `predict` calls too, under `compile`.
import {env, type Tensor} from '@tensorflow/tfjs-core';
import {Routine, UNKNOWN, releaseOnDispose, type Settings} from './routine.js';

interface Executor {
  graph: {nodes: Record<string, {category: string}>};
  weightMap: Record<string, Tensor[]>;
}

type Arguments = [inputs: unknown, outputs?: unknown];

interface GraphModel {
  /** Absent until the model has loaded. */
  executor?: Executor;
  initializer?: object;
  execute(...args: Arguments): unknown;
  executeAsync(...args: Arguments): Promise<unknown>;
  dispose(): unknown;
}

export const isGraphModel = (model: unknown): model is GraphModel =>
  typeof (model as GraphModel | undefined)?.executeAsync === 'function';

/** The kinds of tfjs-converter's nodes that may have to wait for values. */
const ASYNCHRONOUS = ['control', 'dynamic', 'hash_table', 'custom'];

/** What decides a graph's results beside its inputs. */
class GraphSurvey {
  readonly settings: Settings;
  readonly isSynchronous: boolean;
  readonly #weightMap: Executor['weightMap'];
  readonly #weights: [name: string, tensor: Tensor][];

  constructor(readonly executor: Executor) {
    this.#weightMap = executor.weightMap;
    this.#weights = Object.entries(executor.weightMap).map(([name, [tensor]]) => [name, tensor]);
    this.isSynchronous = Object.values(executor.graph.nodes).every(({category}) => !ASYNCHRONOUS.includes(category));
    this.settings = this.isSynchronous ? Symbol() : UNKNOWN;
  }

  holdsFor(executor: Executor): boolean {
    const {weightMap} = executor;
    const isSame = executor === this.executor && weightMap === this.#weightMap;
    return isSame && this.#weights.every(([name, tensor]) => weightMap[name]?.[0] === tensor);
  }
}

export function accelerateGraph(model: GraphModel): void {
  const {execute, executeAsync} = model;
  let latest: GraphSurvey | undefined;
  const survey = (executor: Executor) => (latest?.holdsFor(executor) ? latest : (latest = new GraphSurvey(executor)));
  const routine = new Routine(
    (...args: Arguments) => execute.apply(model, args),
    () => [env().getBool('KEEP_INTERMEDIATE_TENSORS') ? UNKNOWN : survey(model.executor!).settings],
  );
  // The first call of a model with an initializer makes tables that must outlive it.
  const suits = () => !!model.executor && !model.initializer;
  model.execute = (...args) => (suits() ? routine.call(...args) : routine.plain(...args));
  model.executeAsync = async (...args) =>
    suits() && survey(model.executor!).isSynchronous ? routine.call(...args) : executeAsync.apply(model, args);
  releaseOnDispose(model, () => routine.release());
}
