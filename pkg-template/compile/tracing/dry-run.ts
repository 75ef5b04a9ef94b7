// The shapes and dtypes of a call's results, from the op's own checks (src/tensor/dry.rs).
import {dtypeCode} from '../../core/dtype.js';
import {latestType} from '../../core/results.js';
import type {Tensor} from '../../core/tensor.js';
import {EXPORTS} from '../../generated/exports.js';
import * as wasm from '../../generated/wasm.js';
import {callRaw, makeRaw, mapOperands, releaseAll, type Call, type Sized} from '../raw.js';

/** Throws what the op would for these shapes and dtypes. */
export function dryRun(call: Call<Tensor>): Sized[] {
  const hollows: number[] = [];
  const standIn = ({handle, dtype, shape}: Tensor): number => {
    if (handle > 0) return handle;
    hollows.push(makeRaw(EXPORTS.allocate, dtypeCode(dtype), shape));
    return hollows.at(-1)!;
  };
  const types: Sized[] = [];
  wasm.set_dry(true);
  try {
    const args = mapOperands(call, standIn);
    releaseAll(callRaw({exported: call.exported, args}, Number, () => types.push(latestType())));
    return types;
  } finally {
    wasm.set_dry(false);
    releaseAll(hollows);
  }
}
