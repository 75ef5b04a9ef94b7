"""Writes results.json, the answers of NumPy and TensorFlow that tests/ops/numpy.test.mjs compares with.

Run it with `pip install numpy tensorflow-cpu`.
"""

import warnings

import numpy as np
import tensorflow as tf
from cases import case, write

warnings.simplefilter("ignore")
random = np.random.default_rng(1)
nan, inf = np.nan, np.inf


def small(*shape, dtype="float32"):
    """Whole numbers, many of them equal."""
    return random.integers(0 if dtype[0] in "ub" else -4, 2 if dtype == "bool" else 9, shape).astype(dtype)


def normal(*shape, dtype="float32"):
    return random.standard_normal(shape).round(2).astype(dtype)


def as_float(result, x):
    """tilewise gives float32 where NumPy gives float64 for integers of fewer than 32 bits."""
    return np.asarray(result).astype("float32" if x.itemsize < 4 or x.dtype == np.float32 else "float64")


def sum_dtype(x):
    """As in tfjs, int32 and bool add up to int32."""
    return np.int32 if x.dtype.name in ("int32", "bool") else None


i32 = lambda x: np.asarray(x, np.int32)
holes = np.array([[3, nan, -1, 3, 0.5], [nan] * 5, [2, 7, -0.0, 0, 2]], np.float32)
extremes = np.array([inf, 1, -inf, nan, 0, -0.0, 1e-40, -3e38], np.float32)
samples = [holes, holes.astype("float64"), normal(2, 3, 4), small(3, 6, dtype="int32"), small(4, 2, dtype="uint8")]
wide = [np.array([2**63 - 1, -(2**63), 2**53 + 1, 2**53], np.int64), np.array([2**64 - 1, 0, 2**63], np.uint64)]

for x in [*samples, extremes, *wide, small(7, dtype="bool"), small(2, 0), small(5, dtype="uint32")]:
    for axis in {0, x.ndim - 1}:
        case("sort", x, axis, want=np.sort(x, axis, stable=True))
        case("argsort", x, axis, want=i32(np.argsort(x, axis, stable=True)))
        falling = x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)
        case("argsort", x, axis, True, want=i32(falling))

for shape, axis in [((2, 3, 6), 2), ((5, 1, 4), 0), ((1, 2, 1), -2), ((2, 0, 4), 1)]:
    x = normal(2, 3, 4)
    indices = random.integers(-x.shape[axis], x.shape[axis], shape).astype("int8" if axis else "int64")
    case("takeAlongAxis", x, indices, axis, want=np.take_along_axis(x, indices, axis))

for x in [*samples, small(0, 2), small(1)]:
    for axis, keep in [(None, False), (0, False), (-1, True), ((x.ndim - 1, 0), True)][: x.ndim + 2]:
        options = {"axis": axis, "keepdims": keep}
        # NumPy cannot reshape an empty array for several axes.
        if x.size or not keep:
            case("median", x, axis, keep, want=as_float(np.median(x, **options), x))
        for q in [0.3, [0, 0.75, 1]] if x.size else []:
            case("quantile", x, q, axis, keep, want=as_float(np.quantile(x, q, **options), x))
        case("variance", x, axis, keep, want=as_float(np.var(x, **options), x))
        case("std", x, axis, keep, 1, want=as_float(np.std(x, ddof=1, **options), x))
        case("nanMean", x, axis, keep, want=as_float(np.nanmean(x, **options), x))
        case("nanSum", x, axis, keep, want=np.nansum(x, dtype=sum_dtype(x), **options))
        for name, reduce in [("nanMin", np.nanmin), ("nanMax", np.nanmax)] if x.size else []:
            case(name, x, axis, keep, want=reduce(x, **options))
for x in [np.array(values, np.float32) for values in ([1, inf], [inf, inf, 2], [-inf, inf], [3e38, 3e38, 3e38])]:
    case("median", x, want=np.median(x))
case("variance", holes[2], None, False, 7, want=np.var(holes[2], ddof=7))
case("nanMin", np.array([inf, nan]), want=np.float64(inf))

tenths = np.arange(11) / 10
for x, bins, span in [
    (normal(40), 7, None),
    (normal(5, 8, dtype="float64"), 4, (-1, 1)),
    (tenths, 10, (0, 1)),
    (tenths.astype("float32"), 10, (0, 1)),
    (small(30, dtype="uint8"), 3, None),
    (small(30, dtype="int64"), [-2, 0, 0, 5.5, 8], None),
    (extremes, 2, (0, 1)),
    (np.full(3, 2.0), 4, None),
    (small(0, dtype="float64"), 2, None),
]:
    counts, edges = np.histogram(x, bins, span)
    case("histogram", x, bins, span, want={"counts": i32(counts), "edges": edges})

for x in [holes, small(2, 3, 2, dtype="bool"), small(6, dtype="int64"), small(0, 2)]:
    case("nonzero", x, want=i32(np.argwhere(x)))
x, mask = normal(2, 3, 4), small(2, 3, dtype="bool")
case("booleanMask", x, mask, want=x[mask])
case("booleanMask", x, mask[0], 1, want=x[:, mask[0]])

ids = i32([2, 0, -1, 2, 0])
for x in [normal(5, 3), normal(5, dtype="float64"), *(small(5, 2, dtype=each) for each in ("uint8", "int32", "int64"))]:
    case("unsortedSegmentMin", x, ids, 4, want=tf.math.unsorted_segment_min(x, ids, 4))
    case("unsortedSegmentMax", x, ids, 4, want=tf.math.unsorted_segment_max(x, ids, 4))
    case("unsortedSegmentMean", x, ids, 4, want=as_float(tf.math.unsorted_segment_mean(x.astype("float64"), ids, 4), x))

for x in [normal(3, 5), small(2, 4, 3, dtype="uint8"), small(2, 5, dtype="bool"), small(0, 3), small(4, 2, dtype="int64")]:
    for shift, axis in [(2, None), (-7, 1), ((1, 2), (0, -1)), (1, (0, 1)), ((1, 2), 1)]:
        case("roll", x, shift, axis, want=np.roll(x, shift, axis))
    for n, axis in [(1, -1), (2, 1), (0, 0), (9, 0)]:
        case("diff", x, n, axis, want=np.diff(x, n, axis))
    case("diagonal", x, want=np.diagonal(x, 0, -2, -1))
    case("trace", x, want=np.trace(x, 0, -2, -1, sum_dtype(x)))

a, b = np.meshgrid(*[np.array([nan, inf, -inf, 0, 1e-9, 1, 1.000001, 1.001, -1e30], np.float32)] * 2)
for pair in [(a, b), (a.astype("float64"), b[:, 5]), (np.uint8([0, 5, 255]), np.uint8([1, 5, 0])), (a[0, 3:], a[0, 3:])]:
    for tolerances in [(), (0.01, 0), (0, 1)]:
        case("isClose", *pair, *tolerances, want=np.isclose(*pair, *tolerances))
        case("allClose", *pair, *tolerances, want=np.allclose(*pair, *tolerances))

for equation, *shapes in [
    ("...ij,...jk->...ik", (2, 1, 2, 3), (3, 3, 2)),
    ("...i,...i->...", (4, 3), (4, 3)),
    ("bi,bi->b", (2, 70), (2, 70)),
    ("i...,i...", (3, 2), (3, 2, 1)),
    ("a...b->b...a", (2, 3, 1, 2)),
    ("...", (2, 3)),
    ("ii", (3, 3)),
    ("ii->i", (3, 3)),
    ("...ii->...", (2, 3, 3)),
    ("iji->ij", (2, 3, 2)),
    ("iii->", (3, 3, 3)),
    ("iijj,jk->ki", (2, 2, 3, 3), (3, 2)),
    ("ii,ii->", (3, 3), (3, 3)),
    ("bA", (2, 3)),
    ("ij,jk", (2, 3), (3, 2)),
    ("ij,ij->i", (2, 1), (2, 3)),
    ("...ii,i->...", (2, 0, 0), (0,)),
]:
    for dtype in ("float32", "int64"):
        operands = [small(*shape, dtype=dtype) for shape in shapes]
        case("einsum", equation, *operands, want=np.einsum(equation, *operands))

for length, step, size in [(8, 2, None), (6, 4, None), (7, 3, 7), (8, 3, 6), (4, 6, 10), (5, 5, 9)]:
    spectra = (normal(2, 3, 5) + 1j * normal(2, 3, 5)).astype("complex64")
    case("signal.inverseStft", spectra, length, step, size, want=tf.signal.inverse_stft(spectra, length, step, size))
case("signal.inverseStft", spectra[0], 8, 4, 8, None, want=tf.signal.inverse_stft(spectra[0], 8, 4, 8, None))
for arguments in [(4, 17), (3, 9, 16000, 0, 8000), (1, 2), (5, 12, 22050, 80, 7600, "float64")]:
    want = tf.signal.linear_to_mel_weight_matrix(*arguments[:5], dtype=tf.as_dtype([*arguments[5:], "float32"][0]))
    case("signal.linearToMelWeightMatrix", *arguments, want=want)

for dtype in ("uint8", "int8"):
    x = random.integers(0, 256, (60, 3)).astype(dtype)
    case("image.rgbToGrayscale", x, want=tf.image.rgb_to_grayscale(x))

for dtype in ("float32", "float64"):
    for a in [normal(2, 3, 3, dtype=dtype), normal(0, 2, 2, dtype=dtype), normal(2, 0, 0, dtype=dtype)]:
        n, positive = a.shape[-1], a @ a.mT + np.eye(a.shape[-1], dtype=dtype)
        for b in [normal(n, dtype=dtype), normal(2, 1, n, 2, dtype=dtype)]:
            case("solve", a, b, want=np.linalg.solve(a, b))
            case("triangularSolve", positive, b, False, want=np.linalg.solve(np.triu(positive), b))
        case("inv", a, want=np.linalg.inv(a))
        case("cholesky", positive, want=np.linalg.cholesky(positive))
        case("eigh", a, want={"values": np.linalg.eigvalsh(a)})
    for a in [normal(4, 3, 3, dtype=dtype), np.ones((2, 2), dtype), normal(2, 0, 0, dtype=dtype)]:
        case("det", a, want=np.linalg.det(a))
        case("slogdet", a, want=dict(zip(("sign", "logAbsDet"), np.linalg.slogdet(a))))
    for a in [normal(5, 3, dtype=dtype), normal(2, 4, dtype=dtype), np.ones((3, 2), dtype), normal(0, 2, dtype=dtype)]:
        b = normal(a.shape[0], dtype=dtype)
        case("lstsq", a, b, want=np.linalg.lstsq(a, b)[0])
        case("pinv", a, want=np.linalg.pinv(a))
        case("svd", a, want={"s": np.linalg.svdvals(a)})

for dtype in ("int8", "uint8", "int16", "uint16", "uint32"):
    ends = np.iinfo(dtype)
    x = np.array([[ends.max, ends.max - 2, 3], [ends.max, ends.min + 1, ends.max], [ends.max - 1, 1, ends.max]], dtype)
    for name in ("sum", "prod", "cumsum", "cumprod"):
        case(name, x, 0, want=getattr(np, name)(x, 0))
    case("trace", x, want=np.trace(x))
    case("unsortedSegmentSum", x, i32([0, 0, 1]), 2, want=np.add.reduceat(x, [0, 2]))
    case("sparse.sparseSegmentSum", x, i32([0, 1, 2]), i32([0, 0, 1]), want=np.add.reduceat(x, [0, 2]))
    case("bincount", i32([0, 0, 1]), x[:, 0], 2, want=np.add.reduceat(x[:, 0], [0, 2]))
    # Products of matrices keep the dtype, and wrap.
    case("matMul", x, x, want=x @ x)
    case("dot", x[0], x[1], want=np.dot(x[0], x[1]))
    case("einsum", "ij->j", x, want=np.einsum("ij->j", x))

for dtype in ("int32", "uint32", "int64"):
    x = (1700000001 + np.array([0, 1, 2, 7])).astype(dtype)
    for name, statistic in [("median", np.median), ("variance", np.var), ("std", np.std), ("nanMean", np.nanmean)]:
        case(name, x, want=statistic(x))
    case("quantile", x, [0.9, 0.1], want=np.quantile(x, [0.9, 0.1]))
    case("unsortedSegmentMean", x, i32([0, 0, 1, 1]), 2, want=x.reshape(2, 2).mean(1))

signed, unsigned = np.int64([[-1], [0], [2**53 + 1], [2**63 - 1]]), np.uint64([0, 2**53, 2**63 - 1, 2**63, 2**64 - 1])
for name, compare in [("equal", np.equal), ("less", np.less), ("greaterEqual", np.greater_equal)]:
    case(name, signed, unsigned, want=compare(signed, unsigned))
    case(name, unsigned, signed, want=compare(unsigned, signed))
case("clipByValue", np.int64([0, 1, 3]), 0.5, 2.5, want=np.clip(np.int64([0, 1, 3]), 0.5, 2.5))
for x, low, high in [
    (holes, np.float32([[0], [1], [nan]]), 2.5),
    (i32([-3, 2, 9]), 0, i32([[1], [5]])),
    (np.uint8([0, 7, 200]), np.uint8([3, 9, 0]), np.float32(8)),
]:
    case("clipByValue", x, low, high, want=np.clip(x, low, high))
case("pow", np.int8([2, -4]), -1, want=np.float_power(np.int8([2, -4]), -1))

gappy = normal(3, 4, 5)
gappy[random.random(gappy.shape) < 0.3] = -nan
for x in [*samples, gappy, small(0, 2)]:
    for axis, keep in [(None, False), (0, False), (-1, True), ((x.ndim - 1, 0), True)][: 4 if x.size else 2]:
        options = {"axis": axis, "keepdims": keep}
        case("nanVariance", x, axis, keep, want=as_float(np.nanvar(x, **options), x))
        case("nanStd", x, axis, keep, 2, want=as_float(np.nanstd(x, ddof=2, **options), x))
        case("nanMedian", x, axis, keep, want=as_float(np.nanmedian(x, **options), x))
        for q in [0.3, [1, 0, 0.75]] if x.size else []:
            case("nanQuantile", x, q, axis, keep, want=as_float(np.nanquantile(x, q, **options), x))

for x in [normal(3, 6), normal(5, dtype="float64"), small(4, 3, dtype="uint8"), holes, normal(1, 4), small(2, 1), small(2, 0)]:
    for by_row in (True, False):
        case("cov", x, {"rowVar": by_row}, want=np.cov(x, rowvar=by_row))
        case("corrcoef", x, {"rowVar": by_row}, want=np.corrcoef(x, rowvar=by_row))
    for ddof in (0, 9):
        case("cov", x, {"ddof": ddof}, want=np.cov(x, ddof=ddof))

for x in [normal(2, 3, 4), normal(2, 3, 4, dtype="float64"), small(2, 3, 4, dtype="uint8"), gappy[:2, :3, :4]]:
    case("average", x, 1, want=np.average(x, 1))
    for axis, shape, dtype in [(None, x.shape, "float32"), (-1, [4], "int32"), ((2, 0), (4, 2), "uint8"), (0, x.shape, "float64")]:
        weights = random.integers(1, 200, shape).astype(dtype)
        case("average", x, axis, weights, axis == 0, want=np.average(x, axis, weights, keepdims=axis == 0))

for count in (0, 3, 40):
    many = random.integers(-30, 30, count)
    for x in [small(3, 5), small(9, dtype="int32"), small(0, 2), np.float32(many[:1].sum())]:
        case("isin", x, many.astype("int8"), want=np.isin(x, many))
    specials = np.concatenate([many, [nan, inf, -0.0]]).astype("float32")
    case("isin", extremes, specials, want=np.isin(extremes, specials))
    case("isin", wide[0], near := np.append(many, [2**53, 2**63 - 2]), want=np.isin(wide[0], near))

for x in [normal(2, 3), small(3, 2, 2, dtype="int64"), small(2, 0, dtype="bool")]:
    for axis in (None, 0, -1):
        length = x.size if axis is None else x.shape[axis]
        for repeats in (0, 3, [2], random.integers(0, 4, length)):
            case("repeat", x, repeats, axis, want=np.repeat(x, repeats, axis))

halves = np.array([0.5, 1.5, -2.5, 0.125, 2.675, 1234.567, -15, 25, 1e-9, nan, -inf])
for x in [halves, halves.astype("float32"), i32([15, 25, -1251, 2**31 - 100]), np.uint8([4, 15, 149]), np.int64([-35, 10**15 + 6])]:
    for decimals in (0, 1, 2, -1, -2):
        case("around", x, decimals, want=np.around(x, decimals))

for dtype in ("float32", "float64", "int32", "int64"):
    for arguments in [(-1, 0, 50), (5, -4, 5), (0, 1, 1), (0.1, 29, 8)]:
        case("linspace", *arguments, dtype, want=np.linspace(*arguments, dtype=dtype))

places = np.array([-inf, -1, 0, 0.25, 1, 1.5, 2, 2.75, 4, 5, inf, nan])
for xp, fp in [
    (np.sort(normal(6)) * 2 + 2, normal(6)),
    (i32([0, 1, 1, 2, 4]), small(5, dtype="uint8")),
    (np.array([0.0, 0, 2, 4, 4]), normal(5, dtype="float64")),
    (np.arange(5.0), np.array([1, nan, 3, inf, inf])),
    (np.arange(5.0), np.array([-inf, 1, inf, -inf, nan])),
    (np.array([-inf, 0, 2, inf]), np.array([7.0, 1, 3, 9])),
]:
    case("interp", places, xp, fp, want=np.interp(places, xp, fp))
    case("interp", x := normal(2, 4) * 4, xp, fp, -7, 8, want=np.interp(x, xp, fp, -7, 8))
case("interp", places[:-1], [1], [6], want=np.interp(places[:-1], [1], [6]))
case("interp", 0.1, [0, 0.3], [0.7, 1], want=np.interp(0.1, [0, 0.3], [0.7, 1]))
case("interp", small(0, 2), [0, 1], [0, 1], want=np.zeros((0, 2)))

for x in [normal(3, 5), normal(2, 5, dtype="float64"), small(3, 5, dtype="uint8"), holes]:
    uneven = np.cumsum(random.integers(1, 5, 5)) + 1.7e9
    for spacing, axis in [(1, 0), (-0.25, -1), (uneven, 1), (np.arange(5) * 2, 1)]:
        case("gradient", x, spacing, axis, want=np.gradient(x, spacing, axis=axis))
    case("gradient", x, want=np.gradient(x))
    case("gradient", x, [uneven.tolist(), 3], [1, 0], want=np.gradient(x, uneven, 3, axis=(1, 0)))
case("gradient", x := normal(4), [0, 1, 3, 7], want=np.gradient(x, [0, 1, 3, 7]))
case("gradient", x := small(2, 0), 1, 0, want=np.gradient(x, axis=0))

for images, size in [
    (normal(2, 3, 4, 2), (5, 7)),
    (random.integers(0, 256, (1, 11, 13, 1)).astype("uint8"), (4, 6)),
    (normal(1, 1, 5, 3, dtype="float64"), (3, 1)),
    (normal(1, 6, 2, 1), (6, 9)),
]:
    for align, centres in [(False, False), (True, False), (False, True)]:
        want = tf.raw_ops.ResizeBicubic(images=images, size=size, align_corners=align, half_pixel_centers=centres)
        case("image.resizeBicubic", images, size, align, centres, want=want)
case("image.resizeBicubic", images[0], (4, 5), False, True, want=tf.image.resize(images[0], (4, 5), "bicubic"))

write("results.json")
