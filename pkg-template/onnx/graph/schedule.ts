// Writes the program of a graph: the nodes that its outputs need, each with the values that can be freed after it.
import {NO_SLOT, type Block, type Edge, type Node, type Program, type Step} from './nodes.js';

const slotOf = (edge: Edge | undefined): number => edge?.slot ?? NO_SLOT;

/** The program for `outputs` of a graph, and the edges that it reads from outside. */
export function schedule(
  nodes: readonly Node[],
  inputs: readonly Edge[],
  outputs: readonly Edge[],
): {program: Program; captured: Edge[]} {
  const own = new Set([...inputs, ...nodes.flatMap((node) => node.outputs)]);
  const needed = new Set(outputs);
  const steps: Step[] = [];
  for (const {label, run, operands, outputs: results, blocks, isEarly} of [...nodes].reverse()) {
    const isNeeded = (edge: Edge | undefined) => !!edge && needed.has(edge);
    if (!results.some(isNeeded)) continue;
    const spent = [];
    for (const edge of [...operands, ...blocks.flatMap(scheduleBlock)]) {
      if (!edge || needed.has(edge)) continue;
      needed.add(edge);
      if (own.has(edge)) spent.push(edge.slot);
    }
    const written = results.map((edge) => (isNeeded(edge) ? slotOf(edge) : NO_SLOT));
    steps.push({label, run, inputs: operands.map(slotOf), outputs: written, spent, isEarly});
  }
  const left = [...outputs.filter((edge) => own.has(edge)), ...inputs.filter((edge) => !needed.has(edge))].map(slotOf);
  const program = {inputs: inputs.map(slotOf), steps: steps.reverse(), outputs: outputs.map(slotOf), left};
  return {program, captured: [...needed].filter((edge) => !own.has(edge))};
}

/** Fills in the program of a block, and gives the edges that it reads from outside. */
export function scheduleBlock(block: Block): Edge[] {
  const {program, captured} = schedule(block.nodes, block.inputs, block.outputs);
  Object.assign(block.program, program);
  return captured;
}
