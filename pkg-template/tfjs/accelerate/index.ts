import {Refusal, describe} from '../../core/errors.js';
import {accelerateGraph, isGraphModel} from './graph-model.js';
import {accelerateLayers, isLayersModel} from './layers-model.js';

/** What `accelerate` needs to see of a tfjs model's type. */
export interface Model {
  predict(...args: never[]): unknown;
  dispose(): unknown;
}

const accelerated = new WeakSet<Model>();

export function accelerate<M extends Model>(model: M): M {
  if (accelerated.has(model)) return model;
  if (isLayersModel(model)) accelerateLayers(model);
  else if (isGraphModel(model)) accelerateGraph(model);
  else throw new Refusal(`model must be a layers model or a graph model of tfjs, got ${describe(model)}`, 'accelerate');
  accelerated.add(model);
  return model;
}
