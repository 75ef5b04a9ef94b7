// The values that plans have computed from steady inputs. All plans share them, and the heap takes them back when it needs room.
import {viewOf} from '../../core/heap.js';
import type {Tensor} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';
import {evaluate, evaluateLiteral, numberIn} from '../graph/evaluate.js';
import {keyOf, type Node} from '../graph/graph.js';
import type {Folding} from '../passes/constants.js';
import type {Frame} from '../tracing/trace.js';

interface Shared {
  recipe: string;
  handle: number;
  users: number;
}

const byRecipe = new Map<string, Shared>();
/** Whether a tensor has only finite elements, for those that have been asked about. */
const finiteness = new WeakMap<Tensor, boolean>();

const isEvicted = ({handle}: Shared): boolean => wasm.address_of(handle) === 0;

function allFinite(handle: number, size: number): boolean {
  const values = viewOf('float32', wasm.address_of(handle), size) as Float32Array;
  for (let i = 0; i < size; i++) if (!Number.isFinite(values[i])) return false;
  return true;
}

/** What one plan has taken from the inputs of the call that it was made for, and so relies on. */
export class Reliance {
  /** The values of those inputs, and the id of the tensor that each must be. */
  readonly inputs: number[] = [];
  readonly #ids: number[] = [];
  readonly #isReliedOn: boolean[] = [];
  readonly #shared: Shared[] = [];

  get isEvicted(): boolean {
    return this.#shared.some(isEvicted);
  }

  /** The values of the inputs that are other tensors in this frame, if there are any. */
  changedIn({inputs}: Frame): number[] | undefined {
    let changed: number[] | undefined;
    for (let at = 0; at < this.inputs.length; at++)
      if (inputs[this.inputs[at]]!.id !== this.#ids[at]) (changed ??= []).push(this.inputs[at]);
    return changed;
  }

  /** The planner's view of the frame's inputs. */
  on(frame: Frame): Folding & {numberIn(value: number): number; isFinite(node: Node): boolean} {
    return {
      numberIn: (value) => numberIn(frame.handles[value]!, this.#relyOn(frame, value).dtype),
      numberFor: (node) => {
        this.#recipeOf(frame, node);
        return evaluateLiteral(node, frame.handles);
      },
      constantFor: (node) => this.#constantFor(frame, node),
      isFinite: (node) => this.#isFinite(frame, node),
    };
  }

  release(): void {
    for (const shared of this.#shared.splice(0)) {
      if (--shared.users > 0) continue;
      wasm.release(shared.handle);
      if (byRecipe.get(shared.recipe) === shared) byRecipe.delete(shared.recipe);
    }
  }

  #relyOn({inputs}: Frame, value: number): Tensor {
    if (!this.#isReliedOn[value]) {
      this.#isReliedOn[value] = true;
      this.inputs.push(value);
      this.#ids.push(inputs[value]!.id);
    }
    return inputs[value]!;
  }

  /** Text that is the same for two nodes, of any graphs, only if their values are. */
  #recipeOf(frame: Frame, node: Node): string {
    const {form, inputs} = node;
    if (form.kind === 'input') return `#${this.#relyOn(frame, form.value).id}`;
    const key = keyOf(form, node).map((number) => (Object.is(number, -0) ? '-0' : number));
    return `${key}(${inputs.map((input) => this.#recipeOf(frame, input))})`;
  }

  #constantFor(frame: Frame, node: Node): number {
    const recipe = this.#recipeOf(frame, node);
    let shared = byRecipe.get(recipe);
    if (!shared || isEvicted(shared)) {
      shared = {recipe, handle: evaluate(node, frame.handles), users: 0};
      wasm.give_to_plan(shared.handle, true);
      byRecipe.set(recipe, shared);
    }
    shared.users++;
    this.#shared.push(shared);
    return shared.handle;
  }

  #isFinite(frame: Frame, {form, inputs, size}: Node): boolean {
    if (form.kind === 'reshape') return this.#isFinite(frame, inputs[0]);
    if (form.kind === 'constant') return wasm.address_of(form.handle) !== 0 && allFinite(form.handle, size);
    if (form.kind !== 'input' || !form.isSteady) return false;
    const tensor = this.#relyOn(frame, form.value);
    if (!finiteness.has(tensor)) finiteness.set(tensor, allFinite(frame.handles[form.value]!, size));
    return finiteness.get(tensor)!;
  }
}
