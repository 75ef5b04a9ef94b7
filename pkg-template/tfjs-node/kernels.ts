// The kernels whose results on tfjs-node, which are TensorFlow's, are not those of tfjs's other backends.
import * as tf from '@tensorflow/tfjs';

const backendName = 'tilewise';

type Inputs = Record<string, tf.Tensor>;
type Replacement = (inputs: Inputs, attrs: tf.NamedAttrMap, usual: (attrs?: tf.NamedAttrMap) => tf.Tensor) => tf.Tensor;

const REPLACEMENTS: Record<string, Replacement> = {
  // Elsewhere the quotient of floats is int32.
  FloorDiv: ({a, b}, _, usual) => (a.dtype === 'float32' ? tf.tidy(() => tf.floor(tf.div(a, b))) : usual()),
  // Elsewhere the sign of NaN is 0.
  Sign: ({x}, _, usual) =>
    x.dtype === 'float32' ? tf.tidy(() => tf.where(tf.isNaN(x), x, tf.step(x).sub(tf.step(tf.neg(x))))) : usual(),
  // Elsewhere soft suppression also drops a box that overlaps by more than the threshold.
  NonMaxSuppressionV5: (_, attrs, usual) => usual(attrs.softNmsSigma ? {...attrs, iouThreshold: 1} : attrs),
};

export function followTensorFlow(): void {
  for (const [kernelName, replacement] of Object.entries(REPLACEMENTS)) {
    const {kernelFunc: usual} = tf.getKernel(kernelName, backendName);
    const kernelFunc: tf.KernelFunc = (call) =>
      replacement(call.inputs as Inputs, call.attrs!, (attrs = call.attrs) => usual({...call, attrs}) as tf.Tensor);
    tf.unregisterKernel(kernelName, backendName);
    tf.registerKernel({kernelName, backendName, kernelFunc});
  }
}
