"""Writes fits.json, NumPy's answers for eig, matrixRank and polyfit, which tests/ops/numpy.test.mjs compares with.

Run it with `pip install numpy`.
"""

import warnings

import numpy as np
from cases import case, write

warnings.simplefilter("ignore")
random = np.random.default_rng(3)
normal = lambda *shape, dtype="float64": random.standard_normal(shape).round(2).astype(dtype)

for a in [normal(1, 1), normal(4, 4), normal(5, 5), np.triu(normal(3, 3)), normal(3, 3, dtype="float32")]:
    values, vectors = (part.astype(np.result_type(a, np.complex64)) for part in np.linalg.eig(a))
    # NumPy leaves the sign of each vector open.
    largest = vectors[abs(vectors).argmax(0), range(len(a))]
    order = np.argsort(values)
    case("eig", a, want={"values": values[order], "vectors": (vectors / np.sign(largest))[:, order]})

for dtype in ("float32", "float64", "int32"):
    factors = [(3 * normal(*shape)).astype(dtype) for shape in [(2, 5, 2), (2, 4)]]
    for a in [factors[0] @ factors[1], factors[1], np.zeros((2, 3), dtype), factors[1][0]]:
        case("matrixRank", a, want=np.int32(np.linalg.matrix_rank(a)))
for a, tolerance in [(np.diag([1, 1e-9]), None), (np.diag([1, 1e-9]).astype("float32"), None), (np.diag([3, 2, 0.1]), 0.5)]:
    case("matrixRank", a, tolerance, want=np.int32(np.linalg.matrix_rank(a, tolerance)))

for x, y, degree in [
    (normal(9), normal(9), 0),
    (normal(9), normal(9, 2), 3),
    (normal(7, dtype="float32"), normal(7, dtype="float32"), 2),
    (np.arange(0, 6000, 1000, dtype="int32"), np.int32([5, 3, 8, 20, 31, 70]), 3),
    (normal(2), normal(2), 3),
]:
    case("polyfit", x, y, degree, want=np.polyfit(x.astype("float64"), y, degree))

write("fits.json")
