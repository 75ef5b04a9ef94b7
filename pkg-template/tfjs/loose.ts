// tfjs hands a kernel its attributes as the program wrote them, and its own backends let JavaScript coerce them. Programs rely
// on that, so this file rewrites each loose form as the value that those backends take it for. Any other value is passed on, for
// the op to refuse. tests/backend/loose.test.mjs finds the forms.
import type {KernelFunc, NamedAttrMap, NamedTensorInfoMap} from '@tensorflow/tfjs-core';

/** Gives the well-formed value that `value` stands for. One that is well formed is given back, not copied. */
type Rule = (value: unknown, attrs: NamedAttrMap, inputs: NamedTensorInfoMap) => unknown;

const isList = (value: unknown): value is unknown[] => Array.isArray(value) || ArrayBuffer.isView(value);

function asNumber(value: unknown): unknown {
  if (typeof value === 'number') return value;
  const item = isList(value) && value.length === 1 ? value[0] : value;
  if (item === null || typeof item === 'boolean') return Number(item);
  if (typeof item === 'string' && item.trim() && !Number.isNaN(Number(item))) return Number(item);
  return typeof item === 'number' ? item : value;
}

/** For an attribute whose null already means its default. */
const asNumberOrNull = (value: unknown): unknown => (value === null ? value : asNumber(value));

const rounded =
  (round: (value: number) => number) =>
  (value: unknown): unknown => {
    const number = asNumber(value);
    return typeof number === 'number' ? round(number) : value;
  };

/** Applies `rule` to each of the first `most` items of a list, and drops the rest. A single value gets `rule` too. */
const listOf =
  (rule: (item: unknown, at: number) => unknown, most = Infinity) =>
  (value: unknown): unknown => {
    if (!isList(value)) return value == null ? value : rule(value, 0);
    let isWellFormed = Array.isArray(value) && value.length <= most;
    const length = Math.min(value.length, most);
    for (let at = 0; at < length; at++) {
      // A hole, of which there may be billions.
      if (value[at] === undefined) return value;
      isWellFormed &&= rule(value[at], at) === value[at];
    }
    return isWellFormed ? value : Array.from({length}, (_, at) => rule(value[at], at));
  };

const lengthOf = (list: unknown): number => (isList(list) ? list.length : Infinity);

const asNumbers = listOf(asNumber);
const asPair = listOf(asNumber, 2);

const each = (names: string, rule: Rule): Record<string, Rule> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, rule]));

/** By the attribute's name. Flags need no rule, as ops take any value as true or false. */
const RULES: Record<string, Rule | undefined> = {
  ...each('axis batchDims k depth num numSamples blockSize depthRadius padWidth outputRaggedRank', asNumber),
  ...each('beginMask endMask ellipsisMask newAxisMask shrinkAxisMask dim numBuckets', rounded(Math.trunc)),
  ...each('maxOutputSize numSegments', rounded(Math.ceil)),
  ...each('alpha beta bias leakyreluAlpha clipValueMin clipValueMax start stop step radians', asNumber),
  ...each('onValue offValue extrapolationValue fillValue iouThreshold scoreThreshold softNmsSigma', asNumber),
  ...each('seed varianceEpsilon', asNumberOrNull),
  ...each('shape inputShape filterShape outputShape blockShape reps perm dims size', asNumbers),
  ...each('numOrSizeSplits nGramWidths reductionIndices', asNumbers),
  // Even of TensorFlow's [1, 2, 2, 1], tfjs reads the first two.
  ...each('strides dilations filterSize cropSize center', asPair),
  paddings: listOf(asPair),
  crops: (crops, {blockShape}) => listOf(asPair, lengthOf(blockShape))(crops),
  value: (value, {dtype}) => (dtype && dtype !== 'string' ? asNumber(value) : value),
  constantValue: (value, _, {x}) => (x?.dtype === 'string' ? value : asNumber(value)),
  dataFormat: (format) => format ?? undefined,
};

/** The webgl backend rounds a slice's start down, which the centre crop of a frame with an odd side relies on. */
const asStart = rounded(Math.floor);

/** The end that gives a slice the length that it has in tfjs, after its start was rounded down. */
function asEnd(end: unknown, start: unknown, stride: unknown): unknown {
  const [from, to] = [asNumber(start), asNumber(end)];
  if (typeof from !== 'number' || typeof to !== 'number') return end;
  const round = (asNumber(stride) as number) < 0 ? Math.floor : Math.ceil;
  return round(Number.isFinite(from) ? to - (from - Math.floor(from)) : to);
}

const itemOf = (list: unknown, at: number): unknown => (isList(list) ? list[at] : undefined);

/** A strided slice reads as many starts and ends as it has strides. */
const STRIDED_SLICE: Record<string, Rule> = {
  begin: (begin, {strides}) => listOf(asStart, lengthOf(strides))(begin),
  end: (ends, {begin, strides}) =>
    listOf((end, at) => asEnd(end, itemOf(begin, at), itemOf(strides, at)), lengthOf(strides ?? begin))(ends),
  strides: asNumbers,
};

/** Where a name means something else, by a pattern of the kernel's name. */
const EXCEPTIONS: [RegExp, Record<string, Rule>][] = [
  [/^(Sum|Prod|Mean|Min|All|Any)$/, {axis: asNumbers}],
  [/3D/, each('strides dilations filterSize', listOf(asNumber, 3))],
  [/^Resize|^Transform$/, each('size outputShape', asPair)],
  [/^RotateWithOffset$/, {fillValue: listOf(asNumber, 3)}],
  [/Bincount$/, {size: asNumber}],
  [/^Slice$/, {begin: listOf(asStart)}],
  [/^StridedSlice$/, STRIDED_SLICE],
];

/** `kernel`, after its attributes have been made well formed. The caller's are left as they are. */
export function loosened(name: string, kernel: KernelFunc): KernelFunc {
  const exceptions = EXCEPTIONS.find(([pattern]) => pattern.test(name))?.[1];
  return (call) => {
    const given = call.attrs;
    let attrs = given;
    for (const key in given) {
      const value = given[key];
      if (value === undefined || Number.isInteger(value)) continue;
      const rule = exceptions?.[key] ?? RULES[key];
      const meant = rule ? rule(value, given, call.inputs) : value;
      if (meant !== value) attrs = {...attrs, [key]: meant as never};
    }
    return kernel(attrs === given ? call : {...call, attrs});
  };
}
