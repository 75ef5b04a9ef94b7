// Calls of exports on bare handles, which no scope or collector frees. Nobody listens in on these.
import {checked, codesOf, list} from '../core/boundary.js';
import type {Argument, Export, Ints} from '../core/calls.js';
import {STORAGE, dtypeCode, isComplex, type DataType} from '../core/dtype.js';
import {viewOf} from '../core/heap.js';
import {recoverFromLostWorker} from '../core/threads.js';
import {EXPORTS} from '../generated/exports.js';
import * as wasm from '../generated/wasm.js';

export type Shape = readonly number[];

export interface Typed {
  readonly dtype: DataType;
  readonly shape: Shape;
}

export interface Sized extends Typed {
  readonly size: number;
}

export const widthOf = (dtype: DataType): number => STORAGE[dtype].BYTES_PER_ELEMENT * (isComplex(dtype) ? 2 : 1);

export const bytesOf = ({size, dtype}: Sized): number => size * widthOf(dtype);

/** With `T` standing for a tensor. */
export interface Call<T> {
  readonly exported: Export;
  readonly args: readonly Argument<T>[];
}

export function operandsOf<T>({exported: {kinds}, args}: Call<T>): T[] {
  const operands: T[] = [];
  for (let i = 0; i < kinds.length; i++) {
    if (kinds[i] === 'tensor' && args[i] !== undefined) operands.push(args[i] as T);
    if (kinds[i] === 'tensors') for (const operand of args[i] as T[]) operands.push(operand);
  }
  return operands;
}

/** The arguments with something else for each tensor, and with lists of their own. */
export function mapOperands<T, U>({exported: {kinds}, args}: Call<T>, replace: (operand: T) => U): Argument<U>[] {
  return args.map((argument, i) => {
    if (kinds[i] === 'tensor') return argument === undefined ? undefined : replace(argument as T);
    if (kinds[i] === 'tensors') return (argument as T[]).map((operand) => replace(operand));
    return kinds[i] === 'list' ? Array.from(argument as Ints) : (argument as number | boolean | string);
  });
}

/** One number for each argument, as Rust reads them. `placeList` stores a list and gives its offset. */
export function encodeArguments<T>(
  {exported: {kinds}, args}: Call<T>,
  nameOf: (operand: T) => number,
  placeList: (items: Ints) => number,
): number[] {
  return args.map((argument, i) => {
    switch (kinds[i]) {
      case 'tensor':
        return argument === undefined ? 0 : nameOf(argument as T);
      case 'tensors':
        return placeList((argument as T[]).map(nameOf));
      case 'list':
        return placeList(argument as Ints);
      case 'word':
        return placeList(codesOf(argument as string));
      default:
        return Number(argument);
    }
  });
}

export function releaseAll(handles: readonly number[]): void {
  for (const handle of handles) wasm.release(handle);
}

const enter = (index: number, numbers: readonly number[]): number =>
  numbers.length <= 4
    ? wasm.call_short(index, numbers[0] ?? 0, numbers[1] ?? 0, numbers[2] ?? 0, numbers[3] ?? 0)
    : (wasm.call_long as (...all: number[]) => number)(index, ...numbers);

/** The handles of the results, which the caller must release. `onResult` is called as each arrives. */
export function callRaw<T>(call: Call<T>, handleOf: (operand: T) => number, onResult?: () => void): number[] {
  const handles: number[] = [];
  try {
    const returned = checked(enter(call.exported.index, encodeArguments(call, handleOf, list)));
    const {givesList} = call.exported;
    const count = givesList ? returned - 1 : 1;
    while (handles.length < count) {
      handles.push(givesList ? checked(wasm.next_result()) : returned);
      onResult?.();
    }
    return handles;
  } catch (error) {
    releaseAll(handles);
    if (!recoverFromLostWorker(error)) throw error;
    return callRaw(call, handleOf, onResult);
  }
}

const itself = (handle: number): number => handle;

/** For an export that gives one tensor, with handles for its operands. */
export const makeRaw = (exported: Export, ...args: Argument<number>[]): number => callRaw({exported, args}, itself)[0];

export const shareRaw = (handle: number): number => checked(wasm.call_short(EXPORTS.share.index, handle, 0, 0, 0));

/** Copies `values` into a vector that counts as part of a plan. */
export function uploadRaw(values: ArrayLike<number>, dtype: DataType): number {
  const handle = makeRaw(EXPORTS.allocate, dtypeCode(dtype), [values.length]);
  (viewOf(dtype, wasm.address_of(handle), values.length) as Float64Array).set(values);
  wasm.give_to_plan(handle, false);
  return handle;
}
