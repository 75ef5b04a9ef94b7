// How an op is defined: the names of its inputs, its attributes with their defaults, and what makes a node's function of those.
import type {DataType} from '../../core/dtype.js';
import {describe, expected, refuse} from '../../core/errors.js';
import type {ElementType} from '../element-types.js';
import type {Shape} from '../values/small.js';
import type {Held, Value} from '../values/value.js';

/** What a graph says of an output. A length that it leaves open is 0. */
export interface Declared {
  readonly dtype: DataType;
  readonly shape: Shape;
}

/** A graph that is an attribute. It frees nothing that it is given or that it returns. */
export class Body {
  constructor(
    readonly inputCount: number,
    readonly outputs: readonly Declared[],
    readonly run: (inputs: readonly Held[]) => Held[],
  ) {}
}

export type Attribute = number | string | readonly number[] | readonly string[] | Value | Body;
export type Attributes = Readonly<Record<string, Attribute | undefined>>;

/** A node's function. It gives one output, or a list of them. */
export type Run = (...inputs: Value[]) => Held | Held[];

/** The same, for an op that takes more than tensors, or marks in its signature what it can do without. */
export type AnyRun = (...inputs: never[]) => Held | Held[];

/** What an op may ask about its node while the model is loaded. Its function must not keep this, which holds the whole file. */
export interface NodeInfo {
  readonly opset: number;
  readonly outputCount: number;
  wants(output: number): boolean;
  /** The element type with which an input is stored, if it is one of the file's tensors. */
  storedType(input: number): ElementType | undefined;
  /**
   * Has the first of `inputs` replaced by what `arrange` makes of them all. For weights that happens once, at loading, and the file's
   * own copy is freed. Nodes that give the same `key` and inputs share the result.
   */
  prepare(inputs: readonly number[], key: string, arrange: (...inputs: Value[]) => Held): void;
}

class Rule<T> {
  constructor(readonly read: (value: Attribute | undefined, name: string) => T) {}
}

type Spec = Readonly<Record<string, number | Rule<unknown>>>;

export type Settings<S extends Spec> = {[Name in keyof S]: S[Name] extends Rule<infer T> ? T : number};

function kind<T>(wanted: string, is: (value: unknown) => boolean): Rule<T> {
  return new Rule((value, name) => {
    if (value === undefined) refuse(`the attribute ${name} is missing`);
    return is(value) ? (value as T) : expected(`the attribute ${name}`, wanted, value);
  });
}

const listOf = (type: string) => (value: unknown) =>
  Array.isArray(value) && value.every((item) => typeof item === type);

export const NUMBER = kind<number>('a number', (value) => typeof value === 'number');
export const COUNT = kind<number>('1 or more', (value) => Number.isInteger(value) && (value as number) > 0);
export const INTS = kind<number[]>('whole numbers', (value) => Array.isArray(value) && value.every(Number.isInteger));
export const NUMBERS = kind<number[]>('a list of numbers', listOf('number'));
export const TEXT = kind<string>('text', (value) => typeof value === 'string');
export const TEXTS = kind<string[]>('a list of texts', listOf('string'));
export const TENSOR = kind<Value>('a small tensor', (value) => typeof value === 'object' && 'dtype' in value!);
export const GRAPH = kind<Body>('a graph', (value) => value instanceof Body);

/** An attribute that makes no difference here, such as the precision of intermediate results. */
export const IGNORED = new Rule(() => undefined);

export function optional<T>(rule: Rule<T>): Rule<T | undefined>;
export function optional<T>(rule: Rule<T>, fallback: T): Rule<T>;
export function optional<T>(rule: Rule<T>, fallback?: T): Rule<T | undefined> {
  return new Rule((value, name) => (value === undefined ? fallback : rule.read(value, name)));
}

/** An attribute with these values only. The first is its default. */
export function oneOf<const T extends string | number>(...values: T[]): Rule<T> {
  const wanted = values.map((value) => describe(value)).join(' or ');
  const isListed = (value: unknown) => values.includes(value as T);
  return optional(kind<T>(wanted, isListed), values[0]);
}

export interface Operator {
  readonly inputs: readonly string[];
  readonly attributes: readonly string[];
  /** Whether two runs on the same inputs may differ. */
  readonly isRandom?: boolean;
  /** Checks a node's inputs, of which `given` says which are there, and its attributes. Gives the node's function. */
  make(given: readonly boolean[], attributes: Attributes, node: NodeInfo): AnyRun;
}

function checkInputs(names: readonly string[], given: readonly boolean[]): void {
  const isVariadic = names.at(-1)?.endsWith('...');
  const count = given.lastIndexOf(true) + 1;
  if (count > names.length && !isVariadic) refuse(`it has ${count} inputs, of which ${names.length} are supported`);
  for (let at = 0; at < Math.max(names.length, given.length); at++) {
    const name = names[at] ?? (isVariadic ? names.at(-1)! : '?');
    if (!given[at] && !name.includes('?')) refuse(`the input ${name.replace('...', '')} is missing`);
  }
}

/**
 * `signature` names the inputs, with `?` after those that may be absent and `...` after a last one that repeats. A number in `spec`
 * is the default of a numeric attribute. An attribute that `spec` lacks is refused, as ignoring it could give a wrong result.
 */
export function operator<S extends Spec>(
  signature: string,
  spec: S,
  make: (settings: Settings<S>, node: NodeInfo) => Run,
): Operator;
export function operator<S extends Spec>(
  signature: string,
  spec: S,
  make: (settings: Settings<S>, node: NodeInfo) => AnyRun,
): Operator;
export function operator(signature: string, spec: Spec, make: (settings: never, node: NodeInfo) => AnyRun): Operator {
  const names = signature.split(' ').filter(Boolean);
  const rules = Object.entries(spec).map(
    ([name, rule]) => [name, typeof rule === 'number' ? optional(NUMBER, rule) : rule] as const,
  );
  return {
    inputs: names,
    attributes: Object.keys(spec),
    make(given, attributes, node) {
      checkInputs(names, given);
      for (const name in attributes) if (!Object.hasOwn(spec, name)) refuse(`the attribute ${name} is not supported`);
      const settings: Record<string, unknown> = {};
      for (const [name, rule] of rules) settings[name] = rule.read(attributes[name], name);
      return make(settings as never, node);
    },
  };
}

/** An op without attributes. */
export const simple = (signature: string, run: Run): Operator => operator(signature, {}, () => run);
