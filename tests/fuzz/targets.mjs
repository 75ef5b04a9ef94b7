// What the fuzzer calls, read from the TypeScript types so that nothing public is forgotten. A target is plain data:
// `via` picks its caller in callers.mjs, `path` is what that calls, and `parameters` are forms (see forms.mjs).
import {fileURLToPath} from 'node:url';
import tfjs from '@tensorflow/tfjs-core';
import ts from 'typescript';
import 'tilewise/tfjs';
import {publicApi} from '../../scripts/api.mjs';
import {TENSOR, formReader} from './forms.mjs';

/** The entries whose functions callers.mjs has. */
const ENTRIES = ['tilewise', 'tilewise/npy', 'tilewise/safetensors', 'tilewise/linalg'];

/** These wait for a frame or start threads, are not for users to construct, or have no method that takes an argument. */
const SKIPPED = /^(QuantizedMatrix|nextFrame|ready|setThreadsCount|queue\.Queue|queue\.QueueError)$/;
/** These are there to change tensors, which the fuzzer counts as a fault. tests/gradients has their bad input. */
const STATEFUL = /^(Variable|Optimizer|variableGrads|disposeVariables)$/;

/** tfjs's own JavaScript loops or allocates without bound on a huge argument to these, before any kernel runs. */
const UNBOUNDED_IN_TFJS =
  /^(util|data|browser|signal|linalg)\.|rand|Normal$|Window$|^(buffer|TensorBuffer|Tensor|zeros|ones|eye|clipByValue)$/;
/** These run no kernel. */
const NO_OPS =
  /^(tidy|keep|dispose|memory|time|print|[gs]etBackend|upcastType|enclosingPowerOfTwo|tensor(\dd)?|scalar|variable|train\.\w+|\w*[gG]rads?)$/;

const RECEIVERS = {Tensor: TENSOR, TensorBuffer: {kind: 'buffer'}, 'data.Dataset': {kind: 'dataset'}};

const isPublic = (member) =>
  /^[a-z]\w*$/i.test(member.name) &&
  !member.getJsDocTags().some(({name}) => name === 'internal') &&
  !(member.valueDeclaration && ts.getCombinedModifierFlags(member.valueDeclaration) & ts.ModifierFlags.Private);

function ownTargets({checker, values}) {
  const {parametersOf} = formReader(checker);
  const functions = values.filter(({name}) => !SKIPPED.test(name) && !STATEFUL.test(name));
  return functions.flatMap(({name, symbol, type}) => {
    const [[call], [construct]] = [type.getCallSignatures(), type.getConstructSignatures()];
    if (!construct) return call ? [{name, via: 'function', path: name, parameters: parametersOf(call)}] : [];
    const parameters = parametersOf(construct);
    const members = checker.getDeclaredTypeOfSymbol(symbol).getProperties().filter(isPublic);
    const methods = members.flatMap((member) => {
      const [signature] = checker.getTypeOfSymbol(member).getCallSignatures();
      if (!signature) return [];
      const method = {name: `${name}#${member.name}`, path: member.name};
      const rest = parametersOf(signature);
      if (!(name in RECEIVERS)) {
        const contents = {kind: 'list', item: TENSOR};
        return {...method, via: 'queue', path: method.name, parameters: [...parameters, contents, ...rest]};
      }
      const isChained = name === 'Tensor' && values.some((value) => value.name === member.name);
      return {...method, via: 'method', parameters: [RECEIVERS[name], ...rest], isChained};
    });
    // The constructors of tensors and datasets are not for users, and a queue's is called for each of its methods.
    return name === 'TensorBuffer' ? [{name, via: 'constructor', path: name, parameters}, ...methods] : methods;
  });
}

/** Our ops that tfjs also has, called there. */
function tfjsOps(own) {
  const isShared = ({via, path}) => via === 'function' && path.split('.').reduce((scope, key) => scope?.[key], tfjs);
  return own
    .filter((target) => isShared(target) && !UNBOUNDED_IN_TFJS.test(target.name) && !NO_OPS.test(target.name))
    .map((target) => ({...target, name: `tfjs.${target.name}`, via: 'tfjs'}));
}

/** The backend's kernels, with the inputs and attributes that tfjs declares for them. */
function kernels() {
  const file = fileURLToPath(import.meta.resolve('@tensorflow/tfjs-core/dist/kernel_names.d.ts'));
  const program = ts.createProgram([file], {strict: true, types: [], lib: ['lib.es2022.d.ts']});
  const checker = program.getTypeChecker();
  const {formOf} = formReader(checker);
  const declared = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const plain = (name) => name.toLowerCase().replace(/native|v\d|_|s$/g, '');
  const declaredForm = (name) => {
    const symbol =
      declared.find((each) => each.name === name) ?? declared.find((each) => plain(each.name) === plain(name));
    return symbol && formOf(checker.getDeclaredTypeOfSymbol(symbol));
  };
  return tfjs.getKernelsForBackend('tilewise').map(({kernelName}) => ({
    name: `kernel.${kernelName}`,
    via: 'kernel',
    path: kernelName,
    parameters: [
      declaredForm(`${kernelName}Inputs`) ?? {
        kind: 'object',
        fields: {x: {kind: 'optional', form: TENSOR}, a: TENSOR, b: TENSOR},
      },
      declaredForm(`${kernelName}Attrs`) ?? {kind: 'object', fields: {}},
    ],
  }));
}

/** The constructors, functions and methods of `tilewise/onnx` that take an argument. */
function onnxTargets() {
  const {checker, values} = publicApi(['tilewise/onnx']);
  const {parametersOf} = formReader(checker);
  const membersOf = (type, prefix) =>
    type
      .getProperties()
      .filter(isPublic)
      .map((member) => [prefix + member.name, checker.getTypeOfSymbol(member).getCallSignatures()[0]]);
  const signatures = values.flatMap(({name, symbol, type}) => [
    [name, type.getConstructSignatures()[0]],
    ...membersOf(type, `${name}.`),
    ...membersOf(checker.getDeclaredTypeOfSymbol(symbol), `${name}#`),
  ]);
  return signatures
    .filter(([path, signature]) => signature?.parameters.length && path !== 'InferenceSession')
    .map(([path, signature]) => ({name: `onnx.${path}`, via: 'onnx', path, parameters: parametersOf(signature)}));
}

/** More parameters can go wrong in more ways. */
function weightOf({isChained, via, parameters}) {
  // A chained method only hands its arguments to a function that is fuzzed too, and the kinds of queue share their code.
  if (isChained) return 0.2;
  return (0.5 + parameters.length) / (via === 'queue' ? 4 : 1);
}

export function allTargets() {
  const own = ownTargets(publicApi(ENTRIES));
  const through = (entry) => (target) => ({...target, entry, weight: weightOf(target)});
  return [
    ...own.map(through('tilewise')),
    ...[...tfjsOps(own), ...kernels()].map(through('tilewise/tfjs')),
    ...onnxTargets().map(through('tilewise/onnx')),
  ];
}
