// Writes a value's type as the short signatures that the reference shows.
import ts from 'typescript';
import {isOwn} from '../api.mjs';

export const isInternal = (symbolOrSignature) => symbolOrSignature.getJsDocTags().some(({name}) => name === 'internal');

/** Whether a declaration is private or protected. */
export const isClosed = (node) =>
  Boolean(node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);

const isUndefined = (type) => type.flags & ts.TypeFlags.Undefined;

function typeText(checker, type, typeParameters = []) {
  // Type parameters that stand for a tensor or its rank would only clutter the page.
  const open = typeParameters
    .filter((each) => /^Tensor\b/.test(checker.typeToString(each.getConstraint() ?? each)))
    .map((each) => each.symbol.name);
  return checker
    .typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation)
    .replaceAll('readonly ', '')
    .replaceAll('keyof DataTypeMap', 'DataType')
    .replaceAll('<ArrayBufferLike>', '')
    .replaceAll('(number[])[]', 'number[][]')
    .replaceAll('"', "'")
    .replaceAll('{ ', '{')
    .replaceAll('; }', '}')
    .replace(/\b[A-Z]\b/g, (name) => (open.includes(name) ? 'Tensor' : name))
    .replace(/\bTensor<(R|Rank)>/g, 'Tensor')
    .replace(/\bTensor<Rank\.R(\d)>/g, 'Tensor$1D')
    .replace(/(TensorInput|ConvOptions)<Tensor>/g, '$1');
}

function parameterText(checker, parameter, {typeParameters}) {
  const node = parameter.valueDeclaration;
  const type = typeText(checker, checker.getTypeOfSymbol(parameter), typeParameters).replaceAll(' | undefined', '');
  // A function that passes its arguments on to another has that one's parameters, as a tuple.
  if (node?.dotDotDotToken && /^\[(\w+\??:|])/.test(type))
    return type.slice(1, -1).replace(/: TensorInput(?=,|$)/g, '');
  const name = parameter.name.startsWith('__') ? 'options' : parameter.name;
  const isOptional = node?.questionToken || (!node && checker.getTypeOfSymbol(parameter).types?.some(isUndefined));
  const initial = node?.initializer ? ` = ${node.initializer.getText()}` : '';
  const annotation = type === 'TensorInput' ? '' : `: ${type}`;
  return `${node?.dotDotDotToken ? '...' : ''}${name}${isOptional ? '?' : ''}${annotation}${initial}`;
}

/** A line for each way to call or construct `symbol`, or one with its type if it is a plain value. */
export function signaturesOf(checker, name, symbol) {
  const type = checker.getTypeOfSymbol(symbol);
  const call = (signature) =>
    `${name}(${signature.parameters.map((each) => parameterText(checker, each, signature)).join(', ')})`;
  const result = (signature) =>
    `: ${typeText(checker, signature.getReturnType(), signature.typeParameters)}`.replace(/^: Tensor$/, '');
  const isAbstract =
    symbol.valueDeclaration && ts.getCombinedModifierFlags(symbol.valueDeclaration) & ts.ModifierFlags.Abstract;
  const isForUsers = (constructor) => !isAbstract && !isInternal(constructor) && !isClosed(constructor.declaration);
  const constructors = type.getConstructSignatures().filter(isForUsers);
  const signatures = [
    ...type.getCallSignatures().map((each) => call(each) + result(each)),
    ...constructors.map((each) => `new ${call(each)}`),
  ];
  if (signatures.length) return signatures;
  if (symbol.flags & ts.SymbolFlags.Class) return [`class ${name}`];
  if (symbol.flags & ts.SymbolFlags.Enum) return [`enum ${name}`];
  // An object's functions have entries of their own.
  const isFunction = (member) =>
    isOwn(member.valueDeclaration) && checker.getTypeOfSymbol(member).getCallSignatures().length;
  const isNamespace = symbol.flags & ts.SymbolFlags.Variable && type.getProperties().some(isFunction);
  return [isNamespace ? `namespace ${name}` : `${name}: ${typeText(checker, type)}`];
}
