// A plan as text, for `explain()`.
import type {Node} from './graph.js';
import {rowName} from './primitives.js';
import type {Step} from './steps.js';

const typeOf = ({dtype, shape}: Node): string => `${dtype} [${shape}]`;

function nameOf({form}: Node): string {
  if (form.kind === 'map' || form.kind === 'reduce') return form.kind === 'map' ? form.name : form.reduction;
  if (form.kind !== 'product') return form.kind;
  const {kind, bias, residual, activation: last} = form.product;
  const activation =
    last && ('row' in last ? rowName(last.row) : 'clamp' in last ? `clamp to [${last.clamp}]` : 'prelu');
  return [kind, bias && 'bias', residual && 'residual', activation].filter(Boolean).join(' + ');
}

export function explain(steps: readonly Step[], peakBytes: number, canGenerate: boolean): string {
  // A reshape moves no data.
  const lines = steps
    .filter(({call}) => call.op.name !== 'reshape')
    .map(({fused, results, label}, index) => {
      const name = fused
        ? `fused loop (${fused.map(nameOf).join(', ')})`
        : results[0].form.kind === 'product'
          ? nameOf(results[0])
          : label;
      return `${index + 1}. ${name} -> ${results.map(typeOf).join(', ')}`;
    });
  const summary = `${lines.length} ${lines.length === 1 ? 'step' : 'steps'}, with a peak of ${peakBytes} bytes`;
  const note = canGenerate
    ? []
    : ['This host refused to compile WebAssembly, so fused loops run the built-in kernels tile by tile.'];
  return [summary, ...lines, ...note].join('\n');
}
