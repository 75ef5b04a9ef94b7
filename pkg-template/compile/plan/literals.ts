// The tensors that hold a plan's literals.
import {evaluate} from '../graph/evaluate.js';
import {keyOf, type Node} from '../graph/graph.js';
import {Table} from '../graph/table.js';
import {releaseAll} from '../raw.js';
import * as wasm from '../../generated/wasm.js';

export class Literals {
  readonly #byKey = new Table<number>();
  readonly #handles: number[] = [];

  handleOf(literal: Node): number {
    return this.#byKey.get(keyOf(literal.form, literal), () => {
      const handle = evaluate(literal);
      wasm.give_to_plan(handle, false);
      this.#handles.push(handle);
      return handle;
    });
  }

  release(): void {
    releaseAll(this.#handles.splice(0));
  }
}
