"""Writes signals.json, NumPy's answers for complex numbers and signals, which tests/ops/numpy.test.mjs compares with.

Run it with `pip install numpy`.
"""

import warnings

import numpy as np
from cases import case, write

warnings.simplefilter("ignore")
random = np.random.default_rng(2)
nan, inf = np.nan, np.inf


def normal(*shape, dtype="float64"):
    """Short decimals, which float32 rounds."""
    real, imag = random.standard_normal((2, *shape)).round(2)
    return (real + 1j * imag if dtype.startswith("complex") else real).astype(dtype)


z = normal(2, 3, dtype="complex128")
for other in [normal(3, dtype=dtype) for dtype in ("complex128", "complex64", "float32")] + [np.int64([2, -3, 2**40])]:
    for name, combine in [("add", np.add), ("sub", np.subtract), ("mul", np.multiply), ("div", np.divide)]:
        case(name, z, other, want=combine(z, other))
case("mul", z.astype("complex64"), np.array([0.1]), want=z.astype("complex64") * np.array([0.1]))
case("div", z, 0.1, want=z / 0.1)
ends = np.array([1e300 + 3e300j, 4e-300 - 1e-300j, 2, 0, 5j, complex(nan, 1)])
case("div", ends[:, None], ends[[0, 3, 4, 5]], want=ends[:, None] / ends[[0, 3, 4, 5]])
for x in [z, np.append(ends, complex(nan, -inf))]:
    case("abs", x, want=abs(x))
    case("neg", x, want=-x)
    case("equal", x, x.conj(), want=x == x.conj())
    case("notEqual", x, x.conj(), want=x != x.conj())
for dtype in ("complex64", "float64", "float32", "int16", "bool"):
    case("cast", np.append(z, [0, 3j]), dtype, want=np.append(z, [0, 3j]).astype(dtype))
case("square", z, want=z * z)
case("norm", z, want=np.linalg.norm(z))
case("transpose", z, None, True, want=z.conj().T)
case("matMul", z, z, True, want=z.T @ z)
case("concat", [z, z.real[:1]], want=np.concatenate([z, z.real[:1]]))
case("unsortedSegmentSum", z.T, np.int32([0, 0, 1]), 2, want=np.add.reduceat(z.T, [0, 2]))
for axis in (None, 0, 1):
    case("sum", z, axis, want=z.sum(axis))
    case("mean", z, axis, want=z.mean(axis))

for length in (1, 6, 37):
    z, x = normal(length, dtype="complex128"), normal(length)
    case("fft", z, want=np.fft.fft(z))
    case("ifft", x, want=np.fft.ifft(x))
    case("rfft", x, want=np.fft.rfft(x))
for dtype in ("complex64", "complex128"):
    z = normal(2, 4, dtype=dtype)
    for length in (None, 1, 2, 5, 7, 10):
        case("irfft", z, length, want=np.fft.irfft(z, length))

write("signals.json")
