import {compile} from '../compile/index.js';
import {Refusal, expected, refuse} from '../core/errors.js';
import {startThreads} from './env.js';
import {quoted} from './errors.js';
import {Feeds, valueOfArgument, type Argument, type Feed} from './feeds.js';
import {readModel, type Model} from './file/model.js';
import {openExternalData, readSource, type ExternalData, type ExternalFile, type FileSource} from './file/sources.js';
import {fedInputs} from './graph/link.js';
import {loadGraph, type LoadedGraph} from './graph/load.js';
import {metadataOf, type ValueMetadata} from './metadata.js';
import {resultOf} from './results.js';
import type {Tensor} from './tensor.js';
import * as tf from './tf.js';
import {plain} from './values/layout.js';
import type {Value} from './values/value.js';

/** onnxruntime's other options, such as `executionProviders`, are accepted and change nothing. */
export interface SessionOptions {
  /** The files that hold weights which the model itself does not. Those beside a model that is given by its path are found without. */
  externalData?: readonly ExternalFile[];
  /** Takes the place of `env.wasm.numThreads`. All sessions share one pool of threads. */
  intraOpNumThreads?: number;
  [option: string]: unknown;
}

/** The names of the outputs that are wanted, or for each a tensor to fill or null. */
export type Fetches = readonly string[] | Readonly<Record<string, Tensor | null>>;

/** They are accepted, and change nothing. */
export type RunOptions = Readonly<Record<string, unknown>>;

const named = (call: string, error: unknown): unknown =>
  error instanceof Refusal ? new Refusal(error.message, `InferenceSession.${call}`) : error;

/** The arguments of `create` may name a part of a buffer, before the options. */
function sourceAndOptions(model: unknown, rest: unknown[]): [unknown, SessionOptions] {
  const options = rest.find((each) => typeof each !== 'number' && each !== undefined) ?? {};
  if (typeof options !== 'object') expected('options', 'an object', options);
  if (typeof rest[0] !== 'number') return [model, options as SessionOptions];
  const [offset, length] = rest as [number, number?];
  const {byteLength} = (model ?? {}) as ArrayBuffer;
  const end = typeof length === 'number' ? offset + length : byteLength;
  if (ArrayBuffer.isView(model) || !(offset >= 0 && offset <= end && end <= byteLength))
    refuse('byteOffset and byteLength must name a part of an ArrayBuffer');
  return [new Uint8Array(model as ArrayBuffer, offset, end - offset), options as SessionOptions];
}

/** A model that is ready to run. */
export class InferenceSession {
  /** The names of the model's inputs. */
  readonly inputNames: readonly string[];
  /** The names of its outputs. */
  readonly outputNames: readonly string[];
  /** The type and shape of each input. */
  readonly inputMetadata: readonly ValueMetadata[];
  /** The type and shape of each output. */
  readonly outputMetadata: readonly ValueMetadata[];
  readonly #feeds: Feeds;
  #graph: LoadedGraph | undefined;
  /** Gives the outputs at `places`. What only the others need is never computed. */
  readonly #compiled = compile(
    (places: readonly number[], ...inputs: Argument[]) => {
      const outputs = this.#graph!.run(inputs.map(valueOfArgument));
      return places.map((place) => plain(outputs[place] as Value));
    },
    {pure: true},
  );

  private constructor(model: Model, external: ExternalData) {
    if (!model?.graph)
      throw new Refusal('sessions come from InferenceSession.create(), not from `new`', 'InferenceSession');
    this.inputMetadata = fedInputs(model.graph).map(metadataOf);
    this.outputMetadata = model.graph.outputs?.map(metadataOf) ?? [];
    this.#feeds = new Feeds(this.inputMetadata);
    this.inputNames = this.inputMetadata.map(({name}) => name);
    this.outputNames = this.outputMetadata.map(({name}) => name);
    this.#graph = loadGraph(model, external);
  }

  /** Loads an .onnx file from a path in Node, from an address, or from its bytes, which the session does not keep. */
  static create(model: FileSource, options?: SessionOptions): Promise<InferenceSession>;
  static create(
    buffer: ArrayBufferLike,
    byteOffset: number,
    byteLength?: number,
    options?: SessionOptions,
  ): Promise<InferenceSession>;
  static async create(model: unknown, ...rest: unknown[]): Promise<InferenceSession> {
    try {
      const [source, options] = sourceAndOptions(model, rest);
      const [bytes, external] = await Promise.all([
        readSource(source, 'the model'),
        openExternalData(source, options.externalData),
        startThreads(options.intraOpNumThreads),
      ]);
      return new InferenceSession(readModel(bytes), external);
    } catch (error) {
      throw named('create', error);
    }
  }

  /** The model's outputs by name, for a tensor for each of its inputs. The work is done before this returns, on the calling thread. */
  run(feeds: Readonly<Record<string, Feed>>, options?: RunOptions): Promise<Record<string, Tensor>>;
  run(feeds: Readonly<Record<string, Feed>>, fetches: Fetches, options?: RunOptions): Promise<Record<string, Tensor>>;
  async run(feeds: Readonly<Record<string, Feed>>, fetches?: unknown): Promise<Record<string, Tensor>> {
    try {
      if (!this.#graph) refuse('the session is released');
      const wanted = this.#wanted(fetches);
      const results: [string, Tensor][] = [];
      tf.tidy(() => {
        const places = wanted.map(([name]) => this.outputNames.indexOf(name));
        const outputs = this.#compiled(places, ...this.#feeds.read(feeds));
        wanted.forEach(([name, into], at) =>
          results.push([name, resultOf(outputs[at], this.outputMetadata[places[at]], into)]),
        );
      });
      return Object.fromEntries(results);
    } catch (error) {
      throw named('run', error);
    }
  }

  /** Frees the weights and the plans. Releasing twice is harmless. */
  async release(): Promise<void> {
    this.#compiled.dispose();
    this.#feeds.dispose();
    this.#graph?.dispose();
    this.#graph = undefined;
  }

  /** Does nothing. */
  startProfiling(): void {}

  /** Does nothing. */
  endProfiling(): void {}

  /** An object that names no output is the options. */
  #wanted(fetches: unknown = {}): [string, Tensor | null][] {
    if (typeof fetches !== 'object' || !fetches) expected('fetches', 'a list of names, or an object', fetches);
    const chosen = Array.isArray(fetches) ? fetches : this.outputNames.filter((name) => Object.hasOwn(fetches, name));
    const stray = chosen.findIndex((name) => !this.outputNames.includes(name));
    if (stray >= 0) expected('each of fetches', `one of ${this.outputNames.map(quoted).join(', ')}`, chosen[stray]);
    if (chosen.length === 0) return this.outputNames.map((name) => [name, null]);
    return chosen.map((name) => [name, Array.isArray(fetches) ? null : (fetches as Record<string, Tensor>)[name]]);
  }
}
