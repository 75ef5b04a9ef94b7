// Plans one group, and writes it as the words that src/ops/fusion.rs reads.
import {dtypeCode} from '../../core/dtype.js';
import {sizeOf} from '../../core/shape.js';
import {ActionKind, MAX_INSTRUCTIONS, MAX_POINTERS, Reduction, SCRATCH_BYTES} from '../../generated/shared.js';
import type {Access} from '../graph/access.js';
import type {Node} from '../graph/graph.js';
import {Table} from '../graph/table.js';
import {bytesOf, widthOf} from '../raw.js';
import {shortDivisorOf} from './division.js';
import {formulaOf} from './formulas.js';
import {generate} from './generate.js';
import type {Group, Term} from './groups.js';
import type {Module, Modules} from './module.js';
import {schedule, turnsOf, type Instruction, type Pointer, type Schedule, type Value} from './schedule.js';
import {chooseTiling, type Tiling} from './tiling.js';

/** A task takes about this many steps on single elements, which repays waking a worker. */
const TASK_WORK = 1 << 17;
/** A tile spans two axes. Where all are short, stepping through many tiles costs more than running the ops one by one. */
const LEAST_TILE_WORK = 400;
const FEW_TILES = 16;

export interface Program {
  words: number[];
  inputs: Node[];
  results: Node[];
  /** If this is above 1, the root's result is that many partial ones, along a new first axis. */
  partials: number;
  /** That of its generated loops, if it has any. */
  module: Module | undefined;
}

/** How the group is cut into tiles, and the work in each. */
function tilingFor(group: Group, mayGenerate: boolean): {tiling: Tiling; tileWork: number; canGenerate: boolean} {
  const {lengths, reduced, isPartial, stores, members, work, root} = group;
  const loads = [...group.terms.values()].flat().filter(({inputs}) => !inputs);
  const computed = members.filter(({form}) => form.kind === 'map' || form.kind === 'reduce');
  const usesReduction = computed.some((node) => node.form.kind === 'reduce' && node.size < root.size);
  const width = Math.max(...[...group.terms.keys()].map(({dtype}) => widthOf(dtype)));
  // The kernels for narrow dtypes have more lanes than a generated loop.
  const canGenerate = mayGenerate && width >= 4;
  const hasOneWidth = new Set(computed.map(({dtype}) => dtype === 'float64')).size < 2;
  const isOneLoop = canGenerate && !usesReduction && computed.every(formulaOf) && hasOneWidth;
  const accesses = [...loads, ...stores].map(({access}) => access);
  const tiling = chooseTiling({lengths, reduced, isPartial, accesses, work, width, isOneLoop});
  const tileWork = tiling.rows.tileLength * tiling.columns.tileLength * (work + accesses.length);
  return {tiling, tileWork, canGenerate};
}

const fitsExecutor = ({pointers, instructions, scratchBytes}: Schedule): boolean =>
  pointers.length <= MAX_POINTERS && instructions.length <= MAX_INSTRUCTIONS && scratchBytes <= SCRATCH_BYTES;

/** The places that an instruction writes and reads. For a kernel, the result's comes first. */
function placesOf({values, isGenerated}: Instruction, pointers: readonly Pointer[]): number[] {
  const touched: Value[] = values.flatMap((value) => [value, ...value.inputs]);
  return (isGenerated ? [...new Set(touched)] : touched).flatMap(({place, dtype}) => {
    if (!place) return [];
    const {pointer, offset, rowStride, columnStride} = place;
    return [pointer ? 1 + pointers.indexOf(pointer) : 0, offset, rowStride, columnStride, widthOf(dtype)];
  });
}

function programFor(group: Group, modules: Modules): Program | undefined {
  const {stores, root} = group;
  const {tiling, tileWork, canGenerate} = tilingFor(group, modules.canGenerate);
  const {axes, rows, columns} = tiling;
  if (tileWork < LEAST_TILE_WORK && sizeOf(axes.map(turnsOf)) > FEW_TILES) return;
  const scheduled = schedule(group, tiling, canGenerate);
  if (!fitsExecutor(scheduled)) return;
  const {instructions, pointers, partials} = scheduled;
  const generated = instructions.filter(({isGenerated}) => isGenerated);
  const module = generated.length ? modules.add(generated.map((each) => generate(each, tiling, pointers))) : undefined;

  const results = [...new Set(stores.map(({node}) => node))];
  const inputs = [...new Set(pointers.map(({node}) => node))].filter((node) => !results.includes(node));
  const words: number[] = [];
  const list = (items: readonly number[]) => words.push(items.length, ...items);
  list(results.map(({dtype}) => dtypeCode(dtype)));
  for (const node of results) list(node === root && partials > 1 ? [partials, ...node.shape] : node.shape);
  list(axes.map(turnsOf));
  for (const axis of [rows, columns]) words.push(axes.indexOf(axis), axis.length, axis.tileLength);
  words.push(Math.ceil(TASK_WORK / tileWork));
  words.push(module?.slot ?? 0, module?.id ?? 0, pointers.length);
  for (const {node, start, steps} of pointers) {
    words.push([...inputs, ...results].indexOf(node), bytesOf(node) * (node === root ? partials : 1), start, ...steps);
  }
  words.push(instructions.length);
  for (const instruction of instructions) {
    const {loops, extent, isGenerated, values} = instruction;
    words.push(loops, extent);
    list(isGenerated ? [ActionKind.generated, generated.indexOf(instruction)] : values[0].action!);
    list(placesOf(instruction, pointers));
  }
  return {words, inputs, results, partials, module};
}

/** Everything about a group that its program depends on, with its tensors named by their places in `nodes`. */
function structureOf({lengths, reduced, isPartial, stores, root}: Group): {key: number[]; nodes: Node[]} {
  const key = [+isPartial, root.size, lengths.length, ...lengths, reduced.length, ...reduced];
  const [nodes, seen] = [[] as Node[], new Map<Term, number>()];
  const addPlace = (node: Node, {offset, strides}: Access) => {
    if (!nodes.includes(node)) nodes.push(node);
    key.push(nodes.indexOf(node), dtypeCode(node.dtype), node.size, offset, strides.length);
    for (const stride of strides) key.push(stride);
  };
  const addTerm = (term: Term): void => {
    const {node, inputs} = term;
    key.push(seen.get(term) ?? -1 - (inputs?.length ?? 0));
    if (seen.has(term)) return;
    seen.set(term, seen.size);
    if (!inputs) return addPlace(node, term.access);
    const {form} = node;
    if (form.kind === 'map') key.push(...form.action, dtypeCode(node.dtype), shortDivisorOf(node) ?? 0);
    else key.push(form.kind === 'reduce' ? -2 - Reduction[form.reduction] : -1);
    inputs.forEach(addTerm);
  };
  for (const {node, access, term} of stores) {
    key.push(node.shape.length, ...node.shape);
    addPlace(node, access);
    addTerm(term);
  }
  return {key, nodes};
}

/**
 * Gives a function that plans a group, or gives nothing for one that is past the executor's limits or would gain nothing. Groups that differ only
 * in their tensors, as the turns of an unrolled loop do, are planned once.
 */
export function programmer(modules: Modules): (group: Group) => Program | undefined {
  const planned = new Table<{program: Program | undefined; nodes: Node[]}>();
  return (group) => {
    const {key, nodes} = structureOf(group);
    const {program, nodes: original} = planned.get(key, () => ({program: programFor(group, modules), nodes}));
    const renamed = (node: Node) => nodes[original.indexOf(node)];
    return program && {...program, inputs: program.inputs.map(renamed), results: program.results.map(renamed)};
  };
}
