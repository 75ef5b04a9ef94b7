// The passes, in order. Each takes a graph and gives a new one.
import type {Graph} from '../graph/graph.js';
import type {Trace} from '../tracing/trace.js';
import {findActivations} from './activations.js';
import {foldTransposesIntoAttention} from './attention-layout.js';
import {findAttention} from './attention.js';
import {foldConstants, type Folding} from './constants.js';
import {foldEpilogues, type FiniteTest} from './epilogues.js';
import {lower, type Assumptions} from './lower.js';

export function optimise(
  trace: Trace,
  outputs: readonly number[],
  known: Assumptions & Folding & {isFinite: FiniteTest},
): Graph {
  let graph = lower(trace, outputs, known);
  graph = foldConstants(graph, known);
  graph = findActivations(graph);
  graph = findAttention(graph);
  graph = foldTransposesIntoAttention(graph);
  return foldEpilogues(graph, known.isFinite);
}
