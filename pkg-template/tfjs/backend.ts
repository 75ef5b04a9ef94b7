// The store behind tfjs's tensors. tfjs names data by an opaque id, which several of its tensors may share.
import {engine, KernelBackend, util} from '@tensorflow/tfjs-core';
import type {backend_util, BackendTimingInfo, DataType, TensorInfo} from '@tensorflow/tfjs-core';
import {Refusal} from '../core/errors.js';
import {op} from '../core/op.js';
import {sameShape} from '../core/shape.js';
import type {Tensor} from '../core/tensor.js';
import {tracing} from '../core/tracing.js';
import {allocate, upload} from '../core/upload.js';
import {fill} from '../ops/create/values.js';
import {cast} from '../ops/elementwise/cast.js';
import {clone, reshape} from '../ops/layout/shape.js';
import {runtime} from '../runtime/loader.js';
import {memory} from '../utilities/lifetimes.js';
import {Backlog, type Chain, type Entry} from './fusion/chain.js';

type DataId = object;
type Values = backend_util.BackendValues;

function isUniform(values: Float32Array): boolean {
  const [first] = values;
  for (let i = 1; i < values.length; i++) if (!Object.is(values[i], first)) return false;
  return typeof first === 'number';
}

const tensorOf = op('tensor', (values: Values, shape: number[], dtype: DataType): Tensor => {
  // The unset elements of a string buffer are holes.
  if (dtype === 'string') values = Array.from(values as Uint8Array[], (bytes) => bytes ?? new Uint8Array());
  // tfjs makes its scalars, zeros and ones in JavaScript. As ops, `compile` can see through them.
  if (tracing.tracer && (dtype === 'float32' || dtype === 'int32') && isUniform(values as Float32Array))
    return shape.length ? fill(shape, values[0] as number, dtype) : upload(values[0], undefined, dtype, 'values');
  if (dtype !== 'complex64') return upload(values, shape, dtype, 'values');
  const tensor = allocate(shape, dtype);
  (tensor.view() as Float32Array).set(values as Float32Array);
  return tensor;
});

export class TilewiseBackend extends KernelBackend {
  private readonly entries = new Map<DataId, Entry>();
  readonly backlog = new Backlog();

  constructor() {
    super();
    // An engine without SIMD fails here, where tfjs can go on to its next backend.
    runtime();
  }

  /** One of our tensors for one of tfjs's, which is fetched if another backend has it. Any new one is the scope's. */
  input({dataId, shape, dtype}: TensorInfo): Tensor {
    let tensor = this.settled(this.fetch(dataId));
    // The cpu backend's lossless casts share their data, as every backend's reshapes do.
    if (tensor.dtype !== dtype) tensor = cast(tensor, dtype);
    return sameShape(tensor.shape, shape) ? tensor : reshape(tensor, shape);
  }

  /** The tensor that holds this data, whatever its shape, unless another backend has it. */
  holderOf(dataId: DataId): Tensor | undefined {
    const entry = this.entries.get(dataId);
    return entry && this.settled(entry);
  }

  /** Takes over a kernel's result, and describes it for tfjs. */
  output(tensor: Tensor): TensorInfo {
    const dataId = {};
    this.hold(dataId, tensor.kept ? clone(tensor) : tensor, 1);
    return {dataId, shape: tensor.shape, dtype: tensor.dtype as DataType};
  }

  /** Describes for tfjs the latest result of a chain, which it has yet to compute. */
  promise(chain: Chain): TensorInfo {
    const dataId = {};
    this.entries.set(dataId, chain.last);
    return {dataId, shape: chain.shape, dtype: 'float32'};
  }

  /** The chain, if any, whose latest result this is. */
  chainEndingIn({dataId}: TensorInfo): Chain | undefined {
    const entry = this.entries.get(dataId);
    return entry?.chain?.last === entry ? entry?.chain : undefined;
  }

  private settled(entry: Entry): Tensor {
    if (entry.chain) this.backlog.run(entry.chain);
    return entry.tensor!;
  }

  /** Work is postponed but never skipped, so timing a loop that drops its results tells the truth. */
  private finish(chain: Chain): void {
    try {
      this.backlog.run(chain);
    } catch (error) {
      // Disposing must succeed even when memory has run out.
      if (!(error instanceof Refusal)) throw error;
      this.backlog.drop(chain);
    }
  }

  private hold(dataId: DataId, tensor: Tensor, refCount: number): void {
    // tfjs decides when it goes, whatever `tidy` of ours may be open.
    tensor.kept = true;
    this.entries.set(dataId, {tensor, chain: undefined, refCount});
  }

  private fetch(dataId: DataId): Entry {
    const entry = this.entries.get(dataId);
    if (entry) return entry;
    if (!engine().state.tensorInfo.has(dataId)) throw new Refusal('a tensor is disposed');
    engine().moveData(this, dataId);
    return this.entries.get(dataId)!;
  }

  override write(values: Values, shape: number[], dtype: DataType): DataId {
    return this.output(tensorOf(values, shape, dtype)).dataId;
  }

  override move(dataId: DataId, values: Values, shape: number[], dtype: DataType, refCount: number): void {
    this.hold(dataId, tensorOf(values, shape, dtype), refCount);
  }

  override readSync(dataId: DataId): Values {
    const entry = this.entries.get(dataId);
    if (!entry) throw new Refusal('the tensor, or the backend that held it, is disposed');
    const tensor = this.settled(entry);
    return (tensor.dtype === 'string' ? tensor.bytesSync() : tensor.dataSync()) as Values;
  }

  override async read(dataId: DataId): Promise<Values> {
    return this.readSync(dataId);
  }

  override refCount(dataId: DataId): number {
    return this.entries.get(dataId)?.refCount ?? 0;
  }

  override incRef(dataId: DataId): void {
    this.fetch(dataId).refCount++;
  }

  /** Drops one reference, or with `force` all, and says whether the data is gone. */
  override disposeData(dataId: DataId, force = false): boolean {
    const entry = this.entries.get(dataId);
    if (!entry) return true;
    entry.refCount = force ? 0 : entry.refCount - 1;
    if (entry.refCount > 0) return false;
    this.entries.delete(dataId);
    if (entry.tensor) this.backlog.free(entry.tensor);
    if (entry.chain && !entry.chain.isWanted) this.finish(entry.chain);
    return true;
  }

  override numDataIds(): number {
    return this.entries.size;
  }

  override memory(): {unreliable: boolean; heapBytes: number; cacheBytes: number; limitBytes: number} {
    const {heapBytes, cacheBytes, limitBytes} = memory();
    return {unreliable: false, heapBytes, cacheBytes, limitBytes};
  }

  override async time(run: () => void): Promise<BackendTimingInfo> {
    this.backlog.shorten(0);
    const start = util.now();
    run();
    this.backlog.shorten(0);
    return {kernelMs: util.now() - start};
  }

  override floatPrecision(): 32 {
    return 32;
  }

  override dispose(): void {
    this.backlog.clear();
    for (const dataId of this.entries.keys()) this.disposeData(dataId, true);
  }
}
