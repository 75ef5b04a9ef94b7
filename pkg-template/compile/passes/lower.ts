// The first pass: from a trace to a graph. Calls become maps, views, reductions and products where their dtypes allow.
import {fitsLiteral} from '../graph/evaluate.js';
import {Builder, type Graph, type Node} from '../graph/graph.js';
import {literal, opaque} from '../graph/primitives.js';
import {mapOperands, operandsOf, type Call} from '../raw.js';
import {callIn, isCall, type Changes, type Entry, type Trace} from '../tracing/trace.js';
import {OP_LOWERINGS, VARYING_LOWERINGS} from './lower-ops.js';
import {PRODUCT_LOWERINGS} from './lower-products.js';
import {SLICE_LOWERINGS} from './lower-slices.js';
import type {Context, Lowerings} from './lowering.js';

/** What the planner may take to be the same in every run. */
export interface Assumptions {
  readonly changes: Changes | undefined;
  /** The entries whose loose arguments are not. */
  readonly varying: ReadonlySet<Entry>;
  isSteady(value: number): boolean;
  /** The one element of a steady input, on which the plan then relies. */
  numberIn(value: number): number;
}

const LOWERINGS: Lowerings = {...OP_LOWERINGS, ...PRODUCT_LOWERINGS, ...SLICE_LOWERINGS};

type AnyLowering = (context: Context, ...args: unknown[]) => Node | Node[] | undefined;

function lowerCall(builder: Builder, call: Call<Node>, entry: Entry, varies: boolean): Node[] {
  const {results} = entry;
  // No loop runs over an empty tensor, so there is nothing to gain.
  const isEmpty = [...operandsOf(call), ...results].some(({size}) => size === 0);
  const varying = varies ? entry : undefined;
  const table = varying ? VARYING_LOWERINGS : LOWERINGS;
  const lowering = isEmpty ? undefined : (table[call.exported.name] as AnyLowering | undefined);
  const nodes = lowering?.({builder, result: results[0], results, varying}, ...call.args);
  if (!nodes) return opaque(builder, call, results, varying);
  return Array.isArray(nodes) ? nodes : [nodes];
}

function lowerInput(builder: Builder, {firstValue: value, results: [type]}: Entry, assumptions: Assumptions): Node {
  const isSteady = assumptions.isSteady(value);
  if (isSteady && fitsLiteral(type)) return literal(builder, assumptions.numberIn(value), type.dtype, type.shape);
  return builder.append({kind: 'input', value, isSteady}, type, []);
}

/** The graph's outputs are those for the values `outputs`, and then any call that nothing reads but that may be refused. */
export function lower(trace: Trace, outputs: readonly number[], assumptions: Assumptions): Graph {
  const builder = new Builder();
  const nodes: Node[] = [];
  const fallible: Node[] = [];
  for (const entry of trace) {
    builder.label = entry.label;
    if (!isCall(entry)) {
      nodes.push(lowerInput(builder, entry, assumptions));
      continue;
    }
    const args = mapOperands(callIn(assumptions.changes, entry), (value) => nodes[value]);
    const results = lowerCall(builder, {exported: entry.exported, args}, entry, assumptions.varying.has(entry));
    for (const result of results) nodes.push(result);
    if (entry.exported.timing === 'fallible' && results.length) fallible.push(results[0]);
  }
  const wanted = outputs.map((value) => nodes[value]);
  const graph = builder.finish(wanted);
  const live = new Set(fallible.length ? graph.nodes : []);
  const unread = fallible.filter((node) => !live.has(node));
  return unread.length ? builder.finish([...wanted, ...unread]) : graph;
}
