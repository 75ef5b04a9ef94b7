// Puts a graph's nodes in an order in which they can run. Files are meant to have one, but not all do.
import {refuse} from '../../core/errors.js';
import {quoted} from '../errors.js';
import type {GraphProto, NodeProto} from '../file/model.js';

export const graphsIn = (node: NodeProto): GraphProto[] => node.attributes?.flatMap(({graph}) => graph ?? []) ?? [];

/** The names that a graph takes from the graphs around it. */
function freeNames({nodes = [], inputs = [], outputs = [], initializers = []}: GraphProto): string[] {
  const own = new Set([...inputs, ...initializers].map(({name}) => name));
  for (const node of nodes) for (const name of node.outputs ?? []) own.add(name);
  const used = new Set([...nodes.flatMap(namesRead), ...outputs.map(({name = ''}) => name)]);
  return [...used].filter((name) => !own.has(name));
}

function namesRead(node: NodeProto): string[] {
  const graphs = graphsIn(node);
  return graphs.length ? [...(node.inputs ?? []), ...graphs.flatMap(freeNames)] : (node.inputs ?? []);
}

/** Depth first from `outputs`, which finishes one branch before it starts the next and so keeps few values alive. */
export function inRunningOrder(nodes: readonly NodeProto[], outputs: readonly string[]): NodeProto[] {
  const makers = new Map<string, NodeProto>();
  for (const node of nodes) {
    for (const name of node.outputs ?? []) {
      if (makers.has(name)) refuse(`two nodes give the value ${quoted(name)}`);
      if (name) makers.set(name, node);
    }
  }

  const ordered = new Set<NodeProto>();
  const started = new Set<NodeProto>();
  // A stack of its own, as a chain of nodes may be longer than the engine's.
  const path: {node: NodeProto; unvisited: string[]}[] = [];
  const start = (node: NodeProto) => {
    started.add(node);
    path.push({node, unvisited: [...namesRead(node)].reverse()});
  };
  for (const root of [...outputs.flatMap((name) => makers.get(name) ?? []), ...nodes]) {
    if (!started.has(root)) start(root);
    while (path.length) {
      const name = path.at(-1)!.unvisited.pop();
      const maker = name === undefined ? undefined : makers.get(name);
      if (name === undefined) ordered.add(path.pop()!.node);
      else if (maker && !started.has(maker)) start(maker);
      else if (maker && !ordered.has(maker)) refuse(`the graph has a cycle: ${quoted(name)} depends on itself`);
    }
  }
  return [...ordered];
}
