// Finds modules of the Rust crate that use a higher layer, and sibling modules that use each other in a circle.
// .dependency-cruiser.js does the same for the wrapper.
import {readFileSync, readdirSync} from 'node:fs';
import path from 'node:path';
import {root} from './toolchain.mjs';

/** From the bottom up. Each module may use only those in the rows before its own. */
const LAYERS = [
  ['checks', 'contract', 'error', 'host', 'simd'],
  ['heap'],
  ['tensor'],
  ['plan', 'pool'],
  ['kernels'],
  ['ops'],
  ['bindings'],
];

/** The paths that a `use` tree or a plain path names: `a::{b, c::d}` gives `a::b` and `a::c::d`. */
function expand(tree) {
  const paths = [];
  const prefixes = [[]];
  let current = [];
  for (const token of [...tree.match(/\w+|[{},]/g), ',']) {
    if (/\w/.test(token)) {
      current.push(token);
      continue;
    }
    const whole = [...prefixes.at(-1), ...current];
    if (token === '{') prefixes.push(whole);
    else if (current.length) paths.push(whole);
    if (token === '}') prefixes.pop();
    current = [];
  }
  return paths;
}

/** What the source of `module` names through `crate` and `super`, as paths from the crate's root. */
function pathsUsed(module, source) {
  const code = source.replace(/\/\/.*/g, '');
  const trees = code.match(/\b(crate|super)(::\w+)*::(\w+|\{[^;]*)/g) ?? [];
  return trees.flatMap(expand).map((names) => {
    const levelsUp = names.filter((name) => name === 'super').length;
    return levelsUp ? [...module.slice(0, -levelsUp), ...names.slice(levelsUp)] : names.slice(1);
  });
}

/** The paths that a file uses. In the module of unit tests at its end, the first `super` is the file itself. */
function pathsUsedInFile(module, source) {
  const [code, tests = ''] = source.split(/^mod tests \{/m);
  return [...pathsUsed(module, code), ...pathsUsed([...module, 'tests'], tests)];
}

/** A chain of modules that leads from `start` back to it, if there is one. */
function circleThrough(start, uses) {
  const chains = new Map([[start, [start]]]);
  for (const [module, chain] of chains) {
    for (const used of uses.get(module) ?? []) {
      if (used === start) return [...chain, start];
      if (!chains.has(used)) chains.set(used, [...chain, used]);
    }
  }
}

/** A sentence for each fault in `sources`, which maps paths within src/ to their text. */
export function layerFaults(sources) {
  const faults = new Set();
  const levelOf = (name) => LAYERS.findIndex((layer) => layer.includes(name));
  const siblingUses = new Map();
  for (const [file, source] of Object.entries(sources)) {
    const module = file.replace(/(\/mod)?\.rs$/, '').split('/');
    if (levelOf(module[0]) < 0) faults.add(`${module[0]} is in no layer of scripts/layers.mjs`);
    for (const used of pathsUsedInFile(module, source)) {
      const fork = module.findIndex((name, depth) => name !== used[depth]);
      if (fork === 0) {
        if (levelOf(used[0]) >= levelOf(module[0])) faults.add(`${file} uses ${used[0]}, which is not a lower layer`);
        const refuses = used[0] === 'error' && !/^Alloc/.test(used[1]);
        if (refuses && module[0] === 'kernels') faults.add(`${file} is a kernel, so its only error is an AllocError`);
      } else if (fork > 0) {
        const [from, to] = [module, used].map((names) => names.slice(0, fork + 1).join('::'));
        siblingUses.set(from, (siblingUses.get(from) ?? new Set()).add(to));
      }
    }
  }
  for (const module of siblingUses.keys()) {
    const circle = circleThrough(module, siblingUses);
    if (circle?.every((other) => module <= other)) faults.add(`a circle: ${circle.join(' -> ')}`);
  }
  return [...faults];
}

/** The main crate's modules. Those under src/side are crates of their own. */
export function crateSources() {
  const src = path.join(root, 'src');
  const files = readdirSync(src, {recursive: true}).map((file) => file.replaceAll(path.sep, '/'));
  const modules = files.filter((file) => file.endsWith('.rs') && file !== 'lib.rs' && !file.startsWith('side/'));
  return Object.fromEntries(modules.map((file) => [file, readFileSync(path.join(src, file), 'utf8')]));
}
