// A *form* is what the fuzzer needs to know of a TypeScript type, as plain data that a worker can be sent.
import ts from 'typescript';

export const TENSOR = {kind: 'tensor'};
const DEEPEST = 5;

const BY_NAME = [
  [/^((Tensor|TensorInput)(<[\w<>.]*>)?|Tensor\dD|Scalar|TensorInfo)$/, 'tensor'],
  [/^TensorLike$/, 'values'],
  [/^(keyof DataTypeMap|DataType|D)$/, 'dtype'],
  [/^Dataset(<.*>|Structure)$|^S$/, 'dataset'],
  [/^AbortSignal$/, 'signal'],
  [/^((Big)?(Int|Uint|Float)\d+(Clamped)?Array|ArrayBuffer)\b[^|]*$/, 'bytes'],
  [/^(HTML\w+Element|OffscreenCanvas|ImageBitmap|VideoFrame|Canvas)$/, 'canvas'],
  [/^(ArrayLike|List)<|^DataTypeMap\[D\]$/, 'values'],
  [/^number$/, 'number'],
  [/^string$/, 'string'],
];

export function formReader(checker) {
  const optional = (form) => ({kind: 'optional', form});

  function formOf(type, depth = 0) {
    const inner = (item) => formOf(item, depth + 1);
    const constraint = type.isTypeParameter() && type.getConstraint();
    if (constraint?.symbol?.name === 'Tensor') return TENSOR;
    const name = checker.typeToString(type);
    const kind = BY_NAME.find(([pattern]) => pattern.test(name.replace(' | undefined', '')))?.[1];
    const isOptional = type.isUnion() && type.types.some((member) => member.flags & ts.TypeFlags.Undefined);
    if (kind) return isOptional ? optional({kind}) : {kind};
    if (depth > DEEPEST) return {kind: 'anything'};
    if (type.isUnion()) {
      const members = type.types.filter((member) => !(member.flags & ts.TypeFlags.Undefined));
      const union = {kind: 'union', members: members.map(inner)};
      return isOptional ? optional(union) : union;
    }
    if (type.isNumberLiteral()) return {kind: 'literal', text: `${type.value}`};
    if (name === 'bigint') return {kind: 'literal', text: '3n'};
    if (type.isLiteral() || /^(true|false|undefined|null)$/.test(name)) return {kind: 'literal', text: name};
    if (checker.isTupleType(type)) return {kind: 'tuple', items: checker.getTypeArguments(type).map(inner)};
    if (checker.isArrayType(type)) return {kind: 'list', item: inner(checker.getTypeArguments(type)[0])};
    const [signature] = type.getCallSignatures();
    if (signature) return {kind: 'function', result: inner(signature.getReturnType())};
    const isObject = type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
    const fields = isObject ? type.getProperties().filter((field) => /^[a-z]\w*$/i.test(field.name)) : [];
    if (!fields.length || fields.length > 20 || name.startsWith('Promise')) return {kind: 'anything'};
    const entries = fields.map((field) => [field.name, inner(checker.getTypeOfSymbol(field))]);
    return {kind: 'object', fields: Object.fromEntries(entries)};
  }

  /** One form for each argument. A rest parameter stands for the items of its tuple, or for up to three. */
  function parametersOf({parameters}) {
    return parameters.flatMap((parameter) => {
      const form = formOf(checker.getTypeOfSymbol(parameter));
      const {dotDotDotToken, initializer} = parameter.valueDeclaration ?? {};
      const isRest = dotDotDotToken || ts.getCheckFlags(parameter) & ts.CheckFlags.RestParameter;
      if (isRest) return form.items ?? [form.item, optional(form.item), optional(form.item)];
      return initializer && form.kind !== 'optional' ? optional(form) : form;
    });
  }

  return {formOf, parametersOf};
}
