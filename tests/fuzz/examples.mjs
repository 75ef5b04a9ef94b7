// First calls for the targets whose arguments seldom fit by chance. Lengths that need not agree differ, so that a
// mutation can change one of them everywhere.
const tensor =
  (dtype) =>
  (shape, filling = 'small') =>
    `make('${dtype}', [${shape.join(', ')}], '${filling}')`;
const [floats, ints, strings] = ['float32', 'int32', 'string'].map(tensor);
const object = (fields) => `{${Object.entries(fields).map(([name, value]) => `${name}: ${value}`)}}`;

const [image, filter, volume, cube] = [
  [2, 6, 7, 3],
  [4, 4, 3, 5],
  [2, 6, 7, 8, 3],
  [4, 4, 4, 3, 5],
].map((s) => floats(s));
const same = "'same'";
const window = {strides: 1, pad: same, dataFormat: "'NHWC'", dilations: 1};
const pooling = {filterSize: 4, strides: 1, pad: same};
const boxes = {boxes: floats([5, 4], 'sorted'), scores: floats([5])};
const limits = {maxOutputSize: 3, iouThreshold: 0.5, scoreThreshold: -1};
const splits = 'vector(0, 1, 1, 3)';
const onnxFeed = (type, dims) => `{type: '${type}', data: flat('${type}', [${dims}]), dims: [${dims}]}`;
const queueOptions = (shape) => `{capacity: 4, dtypes: ['float32'], shapes: [[${shape}]]}`;

/**
 * Each entry is the names of functions, the names of kernels, and their arguments: first those that a kernel takes as
 * inputs, and then those that it takes as attributes.
 */
// prettier-ignore
const OPS = [
  ['conv1d', '', {x: floats([2, 6, 3]), filter: floats([4, 3, 5])}, {stride: 1, pad: same}],
  ['conv2d depthwiseConv2d', 'Conv2D DepthwiseConv2dNative FusedConv2D FusedDepthwiseConv2D', {x: image, filter}, window],
  ['conv3d', 'Conv3D', {x: volume, filter: cube}, {strides: 1, pad: same, dataFormat: "'NDHWC'"}],
  ['conv2dTranspose', 'Conv2DBackpropInput', {dy: floats([2, 6, 7, 5]), filter}, {inputShape: '[2, 6, 7, 3]', strides: 1, pad: same}],
  ['conv3dTranspose', 'Conv3DBackpropInputV2', {dy: floats([2, 6, 7, 8, 5]), filter: cube}, {inputShape: '[2, 6, 7, 8, 3]', strides: 1, pad: same}],
  ['', 'Conv2DBackpropFilter', {x: image, dy: floats([2, 6, 7, 5])}, {filterShape: '[4, 4, 3, 5]', ...window}],
  ['', 'Conv3DBackpropFilterV2', {x: volume, dy: floats([2, 6, 7, 8, 5])}, {filterShape: '[4, 4, 4, 3, 5]', ...window}],
  ['', 'DepthwiseConv2dNativeBackpropInput', {dy: image, filter: floats([4, 4, 3, 1])}, {inputShape: '[2, 6, 7, 3]', ...window}],
  ['', 'DepthwiseConv2dNativeBackpropFilter', {x: image, dy: image}, {filterShape: '[4, 4, 3, 1]', ...window}],
  ['separableConv2d', '', {x: image, depthwise: floats([4, 4, 3, 1]), pointwise: floats([1, 1, 3, 5])}, {strides: 1, pad: same}],
  ['maxPool avgPool maxPoolWithArgmax', 'MaxPool AvgPool MaxPoolWithArgmax', {x: image}, pooling],
  ['maxPool3d avgPool3d', 'MaxPool3D AvgPool3D', {x: volume}, pooling],
  ['pool', '', {x: image}, {windowShape: 4, type: "'max'", pad: same, dilations: 5, strides: 1}],
  ['', 'MaxPoolGrad AvgPoolGrad', {dy: image, input: image}, pooling],
  ['', 'MaxPool3DGrad AvgPool3DGrad', {dy: volume, input: volume}, pooling],
  ['dilation2d', 'Dilation2D', {x: image, filter: floats([4, 5, 3])}, {strides: 1, pad: same}],
  ['', 'Dilation2DBackpropInput Dilation2DBackpropFilter', {x: image, filter: floats([4, 5, 3]), dy: image}, window],
  ['', 'ResizeBilinearGrad ResizeNearestNeighborGrad', {images: image, dy: floats([2, 4, 5, 3])}, {alignCorners: false}],
  ['', 'LRNGrad', {x: image, y: image, dy: image}, {depthRadius: 4, bias: 1, alpha: 1, beta: 0.5}],
  ['image.cropAndResize', 'CropAndResize', {image, boxes: floats([5, 4]), boxInd: ints([5])}, {cropSize: '[8, 9]'}],
  ['image.transform', 'Transform', {image, transforms: floats([2, 8])}, {}],
  ['image.threshold image.rgbToGrayscale', '', {image: floats([6, 7, 3])}, {}],
  ['image.nonMaxSuppression image.nonMaxSuppressionAsync', 'NonMaxSuppressionV3', boxes, limits],
  ['image.nonMaxSuppressionPadded image.nonMaxSuppressionPaddedAsync', 'NonMaxSuppressionV4', boxes, {...limits, padToMaxOutputSize: true}],
  ['image.nonMaxSuppressionWithScore image.nonMaxSuppressionWithScoreAsync', 'NonMaxSuppressionV5', boxes, {...limits, softNmsSigma: 1}],
  ['browser.draw', 'Draw', {image: floats([6, 7, 3])}, {canvas: 'canvas(1, 1)'}],
  ['browser.fromPixels browser.fromPixelsAsync', '', {pixels: "{data: flat('uint8', [6, 7, 4]), width: 7, height: 6}"}, {}],
  ['spaceToBatchND', 'SpaceToBatchND', {x: floats([3, 5, 4])}, {blockShape: '[2]', paddings: '[[1, 0]]'}],
  ['batchToSpaceND', 'BatchToSpaceND', {x: floats([2, 5, 4])}, {blockShape: '[2]', crops: '[[1, 0]]'}],
  ['depthToSpace', 'DepthToSpace', {x: floats([3, 5, 6, 4])}, {blockSize: 2}],
  ['einsum', '', {equation: '"bij,bjk->kib"', a: floats([2, 3, 4]), b: floats([2, 4, 5])}, {}],
  ['', 'Einsum', {0: floats([2, 3, 4]), 1: floats([2, 4, 5])}, {equation: '"bij,bjk->kib"'}],
  ['scatterND', 'ScatterNd', {indices: ints([3, 1]), updates: floats([3, 5])}, {shape: '[4, 5]'}],
  ['tensorScatterUpdate', 'TensorScatterUpdate', {tensor: floats([4, 5]), indices: ints([3, 1]), updates: floats([3, 5])}, {}],
  ['sparseToDense', 'SparseToDense', {sparseIndices: ints([3, 2]), sparseValues: floats([3])}, {outputShape: '[4, 5]'}],
  ['inTopKAsync', '', {predictions: floats([3, 4]), targets: ints([3])}, {k: 2}],
  ['sparse.sparseFillEmptyRows', 'SparseFillEmptyRows', {indices: ints([3, 2]), values: floats([3]), denseShape: 'vector(4, 5)', defaultValue: floats([])}, {}],
  ['sparse.sparseReshape', 'SparseReshape', {inputIndices: ints([3, 2]), inputShape: 'vector(4, 5)', newShape: 'vector(5, -1)'}, {}],
  ['sparse.sparseSegmentSum sparse.sparseSegmentMean', 'SparseSegmentSum SparseSegmentMean', {data: floats([4, 5]), indices: ints([3]), segmentIds: 'vector(0, 2, 6)'}, {}],
  ['raggedGather', 'RaggedGather', {paramsNestedSplits: `[${splits}]`, paramsDenseValues: floats([3, 5]), indices: ints([6])}, {outputRaggedRank: 1}],
  ['raggedRange', 'RaggedRange', {starts: ints([3]), limits: 'vector(4, 5, 6)', deltas: 'vector(1, 2, 1)'}, {}],
  ['raggedTensorToTensor', 'RaggedTensorToTensor', {shape: 'vector(-1, 6, 5)', values: floats([3, 5]), defaultValue: floats([]), rowPartitionTensors: `[${splits}]`}, {rowPartitionTypes: "['ROW_SPLITS']"}],
  ['raggedTensorToTensor', '', {shape: 'vector(-1, -1)', values: floats([3]), defaultValue: floats([]), rowPartitionTensors: '[4, vector(0, 2, 2)]'}, {rowPartitionTypes: "['FIRST_DIM_SIZE', 'VALUE_ROWIDS']"}],
  ['string.stringNGrams', 'StringNGrams', {data: strings([3]), dataSplits: splits}, {separator: '"-"', nGramWidths: '[2, 5]', leftPad: '"<"', rightPad: '">"', padWidth: 1, preserveShortSequences: true}],
  ['string.stringSplit', 'StringSplit', {input: strings([12], 'sorted'), delimiter: strings([])}, {}],
  ['basicLSTMCell', '', {forgetBias: floats([]), kernel: floats([5, 8]), bias: floats([8]), data: floats([4, 3]), c: floats([4, 2]), h: floats([4, 2])}, {}],
  ['tensor6d', '', {values: "nested('float32', [2, 1, 3, 1, 4, 5])"}, {}],
  ['solve triangularSolve lstsq', '', {a: '[[2, 1], [1, 3]]', b: floats([3, 2, 4])}, {}],
  ['inv cholesky eigh det slogdet', '', {a: '[[2, 1], [1, 3]]'}, {}],
  ['interp', '', {x: floats([2, 3]), xp: floats([4], 'sorted'), fp: floats([4])}, {}],
  ['takeAlongAxis', '', {x: floats([3, 4]), indices: ints([3, 5])}, {axis: 1}],
  ['signal.inverseStft', '', {stfts: tensor('complex64')([2, 3, 5])}, {frameLength: 8, frameStep: 4}],
  ['loadNpy', '', {bytes: `damaged(npy.saveNpy(${floats([2, 3])}), 130, 7, 0)`}, {}],
  ['loadNpz', '', {bytes: `damaged(npy.saveNpz([${floats([2, 3])}, ${strings([4])}], {compressed: true}), 11, 7, 0)`}, {}],
  ['loadSafetensors', '', {bytes: `damaged(safetensors.saveSafetensors({x: ${floats([2, 3])}}), 80, 7, 0)`}, {}],
  ['loadSafetensors', '', {bytes: `damaged(safetensors.saveSafetensors({q: quantized(${floats([5, 7])}, 0, {bits: 4})}), 300, 7, 0)`}, {}],
  ['openSafetensors', '', {source: `new Blob([damaged(safetensors.saveSafetensors({x: ${floats([2, 3])}}), 80, 7, 0)])`}, {}],
  ['saveSafetensors', '', {tensors: object({x: floats([2, 3]), y: ints([4])})}, {}],
  ['attention', '', {q: floats([4, 3, 5]), k: floats([2, 7, 5]), v: floats([2, 7, 6])}, {options: `{causal: true, mask: ${floats([3, 7])}, length: 6}`}],
  ['rotary', '', {x: floats([2, 3, 6]), positions: ints([3])}, {}],
  ['sliceUpdate', '', {x: floats([4, 5]), update: floats([2, 3])}, {begin: 'vector(1, 2)'}],
  ['quantize', '', {matrix: floats([5, 7])}, {axis: 1}],
  ['quantize', '', {matrix: floats([5, 7])}, {axis: 0, options: '{bits: 4, blockSize: 16}'}],
  ['matMul', '', {a: floats([2, 7, 5]), b: `quantized(${floats([5, 3])}, 1, {bits: 4})`}, {}],
  ['dequantize', '', {q: `quantized(${floats([5, 7])}, 1)`}, {}],
  ['matMul', '', {a: floats([2, 7, 5]), b: `quantized(${floats([5, 3])}, 1)`}, {}],
  ['gather', '', {x: `quantized(${floats([5, 7])}, 0)`, indices: ints([3])}, {}],
  ['onnx.Tensor', '', {type: "'float32'", data: "flat('float32', [2, 3])", dims: '[2, 3]'}, {}],
  ['onnx.Tensor#reshape', '', {dims: '[3, 2]'}, {}],
  ['onnx.InferenceSession.create', '', {model: 'damaged(onnxFile(), 1, 9, 0)'}, {options: "{externalData: [{path: 'a', data: flat('uint8', [4])}]}"}],
  ['onnx.InferenceSession#run', '', {feeds: object({x: onnxFeed('float32', [4, 3]), ids: onnxFeed('int32', [2, 5])})}, {fetches: "['y']"}],
  ['onnx.InferenceSession#run', '', {feeds: object({x: onnxFeed('float32', [40, 3]), ids: onnxFeed('int32', [2])})}, {fetches: "{y: new onnx.Tensor(flat('float32', [2, 3]), [2, 3])}"}],
  ['loadTable', '', {text: '"x,y,z\\n1,a,true\\n,b,false"'}, {options: "{columns: ['x', 'y'], dtypes: {x: 'float32'}}"}],
  ['loadText', '', {text: '"x;y\\n1;2\\n3;4"'}, {options: "{skipRows: 1, columns: [0], dtype: 'int32'}"}],
  ['fused.conv2d fused.depthwiseConv2d', '', {options: object({x: image, filter, ...window, bias: floats([]), activation: "'relu'"})}, {}],
];

function queueExample(name) {
  const [, kind, method] = name.match(/^queue\.(\w+)#(\w+)/);
  const element = (...batch) =>
    `[${kind === 'PriorityQueue' ? `${tensor('int64')(batch)}, ` : ''}${floats([...batch, 3])}]`;
  const argument = {enqueue: element(), enqueueMany: element(1), dequeueMany: '2', dequeueUpTo: '2'}[method];
  return [queueOptions(kind === 'PaddingFIFOQueue' ? -1 : 3), element(2), argument ?? 'undefined'];
}

/** Lists of recipes that the target should accept. */
export function examplesOf(target) {
  if (target.startsWith('queue.')) return [queueExample(target)];
  const name = target.replace(/^(tfjs\.|kernel\.|Tensor#)/, '');
  const isKernel = target.startsWith('kernel.');
  return OPS.filter((entry) => entry[+isKernel].split(' ').includes(name)).map(([, , inputs, attributes]) =>
    isKernel ? [object(inputs), object(attributes)] : Object.values({...inputs, ...attributes}).map(String),
  );
}
