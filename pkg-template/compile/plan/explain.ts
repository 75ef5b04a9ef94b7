// A plan as text, for `explain()` and `profile()`.
import type {Node} from '../graph/graph.js';
import {rowName} from '../graph/primitives.js';
import type {Step} from './steps.js';

const typeOf = ({dtype, shape}: Node): string => `${dtype} [${shape}]`;

function workOf({form}: Node): string {
  if (form.kind === 'map') return form.name;
  if (form.kind === 'reduce') return form.reduction;
  if (form.kind !== 'product') return form.kind;
  const {kind, activation: last} = form.product;
  const operands = (['bias', 'scale', 'shift', 'residual'] as const).filter((name) => form.product[name] !== undefined);
  const activation =
    last && ('row' in last ? rowName(last.row) : 'clamp' in last ? `clamp to [${last.clamp}]` : 'prelu');
  return [kind, ...operands, ...(activation ? [activation] : [])].join(' + ');
}

/** What a step does and gives. One that moves no data has no name. */
export function nameOf({call, fused, results, label}: Step): string | undefined {
  if (call.exported.name === 'reshape' || call.exported.name === 'scalar') return;
  const isProduct = results[0]?.form.kind === 'product';
  const work = fused ? `fused loop (${fused.map(workOf).join(', ')})` : isProduct ? workOf(results[0]) : label;
  return `${work} -> ${results.map(typeOf).join(', ')}`;
}

export function explain(steps: readonly Step[], peakBytes: number, canGenerate: boolean): string {
  const names = steps.flatMap((step) => nameOf(step) ?? []);
  const summary = `${names.length} ${names.length === 1 ? 'step' : 'steps'}, with a peak of ${peakBytes} bytes`;
  const note = canGenerate
    ? []
    : ['This host refused to compile WebAssembly, so fused loops run the built-in kernels tile by tile.'];
  return [summary, ...names.map((name, index) => `${index + 1}. ${name}`), ...note].join('\n');
}
