// Decides which nodes share a loop nest, in one pass from the last node to the first.
//
// A node that must be in memory starts a *group*, with a loop for each of its axes. The group asks for each of the node's
// inputs as a *term*: a node, seen through an access. When the pass reaches that input, it knows everything that asks for it,
// and either computes it inside those groups or leaves them to load it.
import {sameShape} from '../../core/shape.js';
import {coverage, sameAccess, strideOn, through, type Access} from '../graph/access.js';
import {SHORT_AXIS, stretchedStrides, stridesFor, unreshaped, type Graph, type Node} from '../graph/graph.js';
import type {Shape} from '../raw.js';
import {formulaOf} from './formulas.js';
import {longestWholeAxis} from './tiling.js';

export interface Term {
  node: Node;
  access: Access;
  /** Absent where the group loads it from memory. */
  inputs: Term[] | undefined;
}

export interface Store {
  node: Node;
  access: Access;
  term: Term;
}

export interface Group {
  /** It runs in this node's place. */
  root: Node;
  /** The lengths of its axes, none of which is 1. */
  lengths: number[];
  /** The axes that its reductions run along. */
  reduced: number[];
  /** Whether tiles may cut those axes. The root is then the only reduction, and it is finished after the loop. */
  isPartial: boolean;
  /** Whether the root's last axis is unrolled, and so not among `lengths`. */
  isUnrolled: boolean;
  terms: Map<Node, Term[]>;
  stores: Store[];
  /** The nodes that it computes, from the last to the first, and how many terms those are. */
  members: Node[];
  work: number;
}

/** Past these, a loop gains little more, and it takes longer to compile and spills more registers. */
const MOST_WORK = 64;
const MOST_STORES = 12;
/** Values that are made from much smaller ones by up to this many steps are recomputed rather than stored. */
const MOST_RECOMPUTED = 16;
/** So are those that are this few steps from one stored tensor, as a loop then loads that one in their place. */
const MOST_REDERIVED = 2;
/** Each loop follows a chain of views to its source. Cutting the chain keeps that linear where every link has a reader. */
const LONGEST_VIEW_CHAIN = 12;
/** Unrolling a short axis makes tensors smaller than this no faster. */
const LEAST_UNROLLED = 64;
/** From this many elements on, one more step costs little beside the work. */
const LARGE = 4096;

/** What is known about a node from those before it, and then from those after it. */
interface Facts {
  /** The size of the largest tensor that a loop would load to compute it, and how many steps that loop would take. */
  footprint: number;
  steps: number;
  /** How many simple steps lead here from the one stored tensor of its size that it depends on, or infinity. */
  distance: number;
  /** How many views and reshapes in a row end here. */
  views: number;
  /** The length of the axis whose reduction it is computed from, element by element, or 0. */
  reducedLength: number;
  /** Whether it is computed from single indices of a short last axis, such as x, y and z. */
  hasComponents: boolean;
  groups: Group[];
  /** The id of the first step that needs it in memory. */
  readAt: number;
}

const isShort = (length: number | undefined): boolean => length! > 1 && length! <= SHORT_AXIS;
const isFree = ({form}: Node): boolean => form.kind === 'reshape' || form.kind === 'view';
const isComputed = ({form}: Node): boolean => form.kind === 'map' || form.kind === 'reduce';

function isLargeAndStored(node: Node): boolean {
  const source = unreshaped(node);
  return node.size >= LARGE && !isFree(source) && !isComputed(source);
}

class Grouping {
  /** By their roots. */
  readonly groups = new Map<Node, Group>();
  /** The nodes that are needed in memory, and that no loop can compute. */
  readonly alone = new Set<Node>();
  readonly #facts: Facts[] = [];

  constructor(
    {nodes, outputs}: Graph,
    readonly canGenerate: boolean,
  ) {
    // In order, so that describing a node never recurses far.
    for (const node of nodes) this.#factsOf(node);
    for (const output of outputs) this.#mustBeInMemory(output, Number.MAX_SAFE_INTEGER);
    for (let i = nodes.length - 1; i >= 0; i--) this.#place(nodes[i]);
  }

  #factsOf(node: Node): Facts {
    return (this.#facts[node.id] ??= this.#describe(node));
  }

  #describe(node: Node): Facts {
    const {form, size, inputs} = node;
    const facts: Facts = {
      footprint: size,
      steps: 0,
      distance: this.#distanceOf(node),
      views: isFree(node) ? (this.#factsOf(inputs[0]).views % LONGEST_VIEW_CHAIN) + 1 : 0,
      reducedLength: 0,
      hasComponents: false,
      groups: [],
      readAt: Infinity,
    };
    if (!isFree(node) && !isComputed(node)) return facts;
    facts.footprint = form.kind === 'reduce' ? size : 0;
    // Repeating a step that has no formula, such as `exp`, takes longer than storing its result.
    facts.steps = form.kind === 'map' && !formulaOf(node) ? Infinity : +isComputed(node);
    for (const input of inputs) {
      const {footprint, steps, reducedLength, hasComponents} = this.#factsOf(input);
      facts.footprint = Math.max(facts.footprint, footprint);
      // A smaller operand is computed beforehand, by a loop of its own.
      if (input.size >= size) facts.steps += steps;
      if (input.size === size) facts.reducedLength ||= reducedLength;
      facts.hasComponents ||= hasComponents;
    }
    if (form.kind === 'reduce') facts.reducedLength = this.#fitsInTile(node) ? inputs[0].size / size : 0;
    if (form.kind === 'view') facts.hasComponents ||= isShort(inputs[0].shape.at(-1)) && node.shape.at(-1) === 1;
    return facts;
  }

  #distanceOf(node: Node): number {
    if (node.form.kind === 'reshape') return this.#factsOf(node.inputs[0]).distance;
    if (!isFree(node) && !isComputed(node)) return 0;
    if (node.form.kind !== 'map' || !formulaOf(node)) return Infinity;
    const large = node.inputs.filter(({size}) => size === node.size);
    return large.length === 1 ? this.#factsOf(large[0]).distance + 1 : Infinity;
  }

  /** Whether one tile can hold the whole axis of a reduction, so that the same loop can use its result. */
  #fitsInTile({form, inputs: [{shape, dtype}]}: Node): boolean {
    if (form.kind !== 'reduce' || form.axes.length > 1) return false;
    const isLast = stridesFor(shape)[form.axes[0]] === 1;
    return shape[form.axes[0]] <= longestWholeAxis(form.reduction, dtype, isLast, this.canGenerate);
  }

  #mustBeInMemory(node: Node, by: number): void {
    const facts = this.#factsOf(node);
    facts.readAt = Math.min(facts.readAt, by);
  }

  #place(node: Node): void {
    const facts = this.#factsOf(node);
    const {groups} = facts;
    if (isFree(node) ? facts.views < LONGEST_VIEW_CHAIN : isComputed(node) && this.#mayRepeat(node)) {
      for (const group of groups) if (!this.#inline(node, group)) this.#mustBeInMemory(node, group.root.id);
    } else if (groups.length) {
      // Only the group that runs first can compute it, and store it for the others.
      const first = groups.reduce((a, b) => (a.root.id < b.root.id ? a : b));
      for (const group of groups) if (group !== first) this.#mustBeInMemory(node, group.root.id);
      if (isComputed(node) && this.#inlineAndStore(node, first)) return;
      this.#mustBeInMemory(node, first.root.id);
    }
    if (facts.readAt === Infinity) return;
    if (node.form.kind === 'reshape') return this.#mustBeInMemory(node.inputs[0], facts.readAt);
    if (this.#joinSibling(node) || this.#start(node)) return;
    this.alone.add(node);
    for (const input of node.inputs) this.#mustBeInMemory(input, node.id);
  }

  /** Whether every group that wants `node` may compute it: either none repeats another's work, or that work is slight. */
  #mayRepeat(node: Node): boolean {
    const {groups, readAt, footprint, steps, distance} = this.#factsOf(node);
    if (readAt < Infinity) return false;
    const isReadOnceByEach = groups.every(({terms}) => terms.get(node)!.length === 1);
    if (node.size >= LARGE && distance <= MOST_REDERIVED && isReadOnceByEach) return true;
    if (node.size >= 4 * footprint && steps <= MOST_RECOMPUTED) return true;
    let elements = 0;
    for (const {terms, lengths} of groups)
      for (const {access} of terms.get(node)!) elements += coverage(access, lengths);
    return elements <= node.size;
  }

  #inlineAndStore(node: Node, group: Group): boolean {
    const terms = group.terms.get(node)!;
    const {length} = terms;
    // One term must reach every element, or else each term one index of an unrolled last axis.
    const isWhole = terms.every(
      ({access}) =>
        coverage(access, group.lengths) * length === node.size &&
        (length === 1 || (access.offset < length && access.strides.every((stride) => stride % length === 0))) &&
        sameShape(access.strides, terms[0].access.strides),
    );
    const isInTime = this.#factsOf(node).readAt > group.root.id;
    if (!isWhole || !isInTime || group.stores.length + length > MOST_STORES || !this.#inline(node, group)) return false;
    for (const term of terms) group.stores.push({node, access: term.access, term});
    return true;
  }

  /** Adds `node` as one more result of a group that computes or loads something that it needs too. */
  #joinSibling(node: Node): boolean {
    const {groups: readers} = this.#factsOf(node);
    let level = isComputed(node) ? node.inputs : [];
    for (let depth = 0; depth < 4 && level.length; depth++) {
      level = level.filter(({size}) => size >= node.size);
      const group = level
        .map((input) => this.#factsOf(input).groups.at(-1))
        .find((found) => found && !readers.includes(found) && this.#accepts(found, node));
      if (group) {
        for (const access of rootAccesses(node.shape, group.isUnrolled)) this.#term(group, node, access);
        if (this.#inlineAndStore(node, group)) return true;
        group.terms.delete(node);
        return false;
      }
      level = level.flatMap((input) => (isFree(input) || input.form.kind === 'map' ? input.inputs : []));
    }
    return false;
  }

  #accepts({root, isPartial}: Group, node: Node): boolean {
    return !isPartial && root.form.kind !== 'concat' && sameShape(root.shape, node.shape);
  }

  /** Starts a group that stores `node`, if a loop can compute that. */
  #start(node: Node): boolean {
    const {form, inputs} = node;
    const isPartial = form.kind === 'reduce' && !this.#fitsInTile(node);
    const isEven =
      form.kind === 'concat' && inputs.length <= MOST_STORES && inputs.every(({size}) => size === inputs[0].size);
    if (!(isComputed(node) || form.kind === 'view' || isEven) || (isPartial && form.reduction.startsWith('arg')))
      return false;

    const shape = isPartial || isEven ? inputs[0].shape : node.shape;
    const keepsLast = !isPartial || !form.axes.includes(shape.length - 1);
    const wantsComponents = (form.kind === 'reduce' && keepsLast) || this.#factsOf(node).hasComponents;
    const isUnrolled =
      wantsComponents &&
      keepsLast &&
      isShort(shape.at(-1)) &&
      (inputs[0].size >= LEAST_UNROLLED || node.size >= LEAST_UNROLLED);
    const axes = shape
      .map((_, axis) => axis)
      .filter((axis) => shape[axis] > 1)
      .slice(0, isUnrolled ? -1 : undefined);
    const group: Group = {
      root: node,
      lengths: axes.map((axis) => shape[axis]),
      reduced: isPartial ? form.axes.map((axis) => axes.indexOf(axis)) : [],
      isPartial,
      isUnrolled,
      terms: new Map(),
      stores: [],
      members: isPartial || isEven ? [node] : [],
      work: 0,
    };
    const accesses = rootAccesses(shape, isUnrolled);
    const strides = stridesFor(node.shape);
    if (isEven) {
      const placed = axes.map((axis) => strides[axis]);
      for (const [index, part] of inputs.entries()) {
        const access = {offset: index * shape[form.axis] * strides[form.axis], strides: placed};
        group.stores.push({node, access, term: this.#term(group, part, accesses[0])});
      }
    } else if (isPartial) {
      const placed = axes.map((axis) =>
        form.axes.includes(axis) ? 0 : strides[axis - form.axes.filter((each) => each < axis).length],
      );
      for (const from of accesses) {
        const access = {offset: from.offset, strides: placed};
        group.stores.push({node, access, term: {node, access, inputs: [this.#term(group, inputs[0], from)]}});
      }
    } else {
      for (const access of accesses) group.stores.push({node, access, term: this.#term(group, node, access)});
      if (!this.#inline(node, group)) return false;
    }
    this.groups.set(node, group);
    return true;
  }

  #term(group: Group, node: Node, access: Access): Term {
    let terms = group.terms.get(node);
    if (!terms) {
      terms = [];
      group.terms.set(node, terms);
      this.#factsOf(node).groups.push(group);
    }
    const known = terms.find((term) => sameAccess(term.access, access, group.lengths));
    if (known) return known;
    const term = {node, access, inputs: undefined};
    terms.push(term);
    return term;
  }

  /** Makes `group` compute all its terms of `node`, if it can. */
  #inline(node: Node, group: Group): boolean {
    const {form, inputs} = node;
    const terms = group.terms.get(node)!;
    const reduced = isFree(node) ? group.reduced : this.#reducedAxesWith(node, group, terms);
    const work = group.work + (isFree(node) ? 0 : terms.length);
    if (!reduced || work > MOST_WORK) return false;
    const accesses: Access[] = [];
    for (const term of terms) {
      for (const input of inputs) {
        const access = inputAccess(node, input, term.access, group.lengths, reduced[0]);
        if (!access) return false;
        accesses.push(access);
      }
    }

    if (form.kind === 'reduce') group.lengths[reduced[0]] = inputs[0].size / node.size;
    group.reduced = reduced;
    group.work = work;
    group.members.push(node);
    let next = 0;
    for (const term of terms) term.inputs = inputs.map((input) => this.#term(group, input, accesses[next++]));
    return true;
  }

  /**
   * The group's reduced axes once it computes these terms, if it may. A term must vary along every axis, so that no work is
   * repeated, or along all but the one reduced axis, which makes it a value that each tile computes once for each row.
   */
  #reducedAxesWith(node: Node, {lengths, reduced, isPartial}: Group, terms: Term[]): number[] | undefined {
    const isReduction = node.form.kind === 'reduce';
    const {reducedLength} = this.#factsOf(node);
    if (isReduction && !reducedLength) return;
    // The op's own kernels are better at a large tensor that nothing else in the loop reads or computes.
    if (isReduction && reduced.length === 0 && isLargeAndStored(node.inputs[0])) return;
    for (const {access} of terms) {
      const missing = [];
      for (let axis = 0; axis < lengths.length; axis++) if (!strideOn(access, axis)) missing.push(axis);
      if (missing.length === 0 && !isReduction) continue;
      const axis = missing[0] ?? lengths.length;
      const hasLength = (lengths[axis] ?? reducedLength) === reducedLength;
      const fits = reduced.length ? reduced[0] === axis && (hasLength || !isReduction) : hasLength;
      if (isPartial || missing.length > 1 || !fits) return;
      reduced = [axis];
    }
    return reduced;
  }
}

/** The accesses that visit a tensor of `shape` in order: one, or one for each index of an unrolled last axis. */
function rootAccesses(shape: Shape, isUnrolled: boolean): Access[] {
  const strides = stridesFor(shape).filter((_, axis) => shape[axis] > 1);
  if (!isUnrolled) return [{offset: 0, strides}];
  return Array.from({length: shape.at(-1)!}, (_, offset) => ({offset, strides: strides.slice(0, -1)}));
}

const SINGLE: Access = {offset: 0, strides: []};

/** Where `input` is read for the element of `node` at `access`. A reduction also runs along the nest's `reducedAxis`. */
function inputAccess(node: Node, input: Node, access: Access, lengths: Shape, reducedAxis: number): Access | undefined {
  const {form, shape} = node;
  if (form.kind === 'view') return through(access, lengths, shape, {offset: form.start, strides: form.strides});
  if (form.kind === 'reduce') {
    const kept = stridesFor(input.shape);
    const along = kept.splice(form.axes[0], 1)[0];
    const first = through(access, lengths, shape, {offset: 0, strides: kept});
    if (!first) return;
    const strides = lengths.map((_, axis) => strideOn(first, axis));
    strides[reducedAxis] = along;
    return {offset: first.offset, strides};
  }
  if (input.size === node.size) return access;
  return input.size === 1
    ? SINGLE
    : through(access, lengths, shape, {offset: 0, strides: stretchedStrides(input.shape, shape)});
}

export function findGroups(graph: Graph, canGenerate: boolean): Pick<Grouping, 'groups' | 'alone'> {
  return new Grouping(graph, canGenerate);
}
