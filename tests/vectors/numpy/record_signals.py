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

for dtype in ("complex128", "complex64", "float64", "float32"):
    x = normal(2, 3, 2, dtype=dtype)
    case("fft2", x, want=np.fft.fft2(x))
    case("ifft2", x, want=np.fft.ifft2(x))
    x = np.append(x, [0, -0.0, inf, nan]).astype(dtype)
    case("conj", x, want=np.conj(x))
    case("angle", x, want=np.angle(x))
for shape, axes in [((3, 4), None), ((3, 5), -1), ((3, 1, 2), (2, 0)), ((5,), (0, 0)), ((0, 3), None)]:
    x = normal(*shape, dtype="float32")
    case("fftshift", x, axes, want=np.fft.fftshift(x, axes))
    case("ifftshift", x, axes, want=np.fft.ifftshift(x, axes))
for arguments in [(1,), (2, -3), (7, 0.1), (8, 1 / 44100)]:
    case("fftfreq", *arguments, want=np.fft.fftfreq(*arguments))
    case("rfftfreq", *arguments, want=np.fft.rfftfreq(*arguments))


def whole(length, dtype):
    """Integers from all of the dtype's range, so that their sums wrap."""
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, length, dtype, endpoint=True)


pairs = [(normal(n), normal(m)) for n, m in [(1, 1), (5, 2), (2, 5), (4, 4), (3, 6), (4, 7)]]
pairs += [(normal(4, dtype="complex128"), normal(6, dtype="complex64")), (normal(5, dtype="float32"), whole(2, "int8"))]
pairs += [(whole(5, dtype), whole(3, dtype)) for dtype in ("uint8", "int32", "int64", "uint64")]
pairs += [(normal(7) > 0.5, normal(2) > 0), (np.array([1, 0, 2, -3, nan, 1.0]), np.array([inf, 1, 2]))]
for a, v in pairs:
    for mode in ("full", "same", "valid"):
        case("convolve", a, v, mode, want=np.convolve(a, v, mode))
        case("correlate", a, v, mode, want=np.correlate(a, v, mode))
case("convolve", *pairs[1], want=np.convolve(*pairs[1]))
case("correlate", *pairs[1], want=np.correlate(*pairs[1]))

write("signals.json")
