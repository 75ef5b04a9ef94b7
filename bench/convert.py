"""Usage: convert.py FOLDER MODEL.json...

Writes each tfjs graph model as NAME.tflite and NAME.onnx, through the converters that TensorFlow and ONNX publish.
"""
import functools
import json
import math
import pathlib
import sys

import numpy
import tensorflow as tf
import tf2onnx
from google.protobuf import json_format

# tfjs's fused ops are taken apart, so that each converter can fuse them as its engine likes.
PRODUCTS = {'_FusedConv2D': 'Conv2D', '_FusedMatMul': 'MatMul', 'FusedDepthwiseConv2dNative': 'DepthwiseConv2dNative'}
FUSION_ATTRIBUTES = ('fused_ops', 'num_args', 'num_host_args', 'TArgs', 'epsilon', 'leakyrelu_alpha', 'filter_format')


def constants(path, groups):
    """Each weight's name and values, which may be stored as float16 or as scaled integers."""
    for group in groups:
        stored = memoryview(b''.join(path.with_name(name).read_bytes() for name in group['paths']))
        for weight in group['weights']:
            coding = weight.get('quantization', weight)
            values = numpy.frombuffer(stored, coding['dtype'], math.prod(weight['shape']))
            stored = stored[values.nbytes:]
            values = values * float(coding.get('scale', 1)) + coding.get('min', 0) if 'scale' in coding else values
            values = numpy.rint(values) if weight['dtype'] == 'int32' else values
            yield weight['name'], values.reshape(weight['shape']).astype(weight['dtype'])


def prelu(x, slopes):
    """Written as Keras writes it, which the converters look for."""
    return tf.nn.relu(x) + -slopes * tf.nn.relu(-x)


def outputs_of(node, inputs):
    if node.op == 'Prelu':
        return [prelu(*inputs)]
    graph = tf.compat.v1.get_default_graph()
    if node.op not in PRODUCTS:
        return graph.create_op(node.op, inputs, attrs=dict(node.attr)).outputs
    attributes = {name: value for name, value in node.attr.items() if name not in FUSION_ATTRIBUTES}
    [result] = graph.create_op(PRODUCTS[node.op], inputs[:2], attrs=attributes).outputs
    steps = {
        b'BiasAdd': lambda x: tf.nn.bias_add(x, inputs[2]),
        b'Prelu': lambda x: prelu(x, inputs[3]),
        b'Relu': tf.nn.relu,
        b'Relu6': tf.nn.relu6,
    }
    return [functools.reduce(lambda x, step: steps[step](x), node.attr['fused_ops'].list.s, result)]


def convert(path, folder):
    model = json.loads(path.read_text())
    graph = json_format.ParseDict(model['modelTopology'], tf.compat.v1.GraphDef(), ignore_unknown_fields=True)
    nodes, weights = {node.name: node for node in graph.node}, dict(constants(path, model['weightsManifest']))
    source = next(node for node in graph.node if node.op == 'Placeholder')
    spec = tf.TensorSpec([abs(axis.size) for axis in source.attr['shape'].shape.dim], source.attr['dtype'].type, 'x')
    read = {name.lstrip('^').partition(':')[0] for node in graph.node for name in node.input}
    signature = model.get('signature') or model.get('userDefinedMetadata', {}).get('signature', {})
    results = [output['name'].partition(':')[0] for output in signature.get('outputs', {}).values()]
    results = results or [name for name in nodes if name not in read]

    @tf.function(input_signature=[spec], autograph=False)
    def run(x):
        @functools.cache
        def compute(name):
            if name in weights:
                return [tf.constant(weights[name])]
            inputs = (each.partition(':') for each in nodes[name].input if not each.startswith('^'))
            values = [compute(producer)[int(index or 0)] for producer, _, index in inputs]
            return [x] if name == source.name else outputs_of(nodes[name], values)

        return [compute(name)[0] for name in results]

    tf2onnx.convert.from_function(run, [spec], opset=18, output_path=str(folder / f'{path.stem}.onnx'))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([run.get_concrete_function()], run)
    (folder / f'{path.stem}.tflite').write_bytes(converter.convert())


sys.setrecursionlimit(10_000)
for name in sys.argv[2:]:
    convert(pathlib.Path(name), pathlib.Path(sys.argv[1]))
