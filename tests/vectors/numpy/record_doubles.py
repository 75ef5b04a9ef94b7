"""Writes doubles.json, which holds the float64 functions' true values. Run it with `pip install mpmath`.

A row is the arguments, the nearest float64 to the result, and how many ULP the result lies above that.
"""

import json
import math
import pathlib
import random

import mpmath

mpmath.mp.prec = 130
random.seed(1)
uniform = lambda low, high: lambda: random.uniform(low, high)
powers = lambda low, high: lambda: 2 ** random.uniform(low, high)

ANY = [uniform(-1, 1), uniform(-5, 5), uniform(-45, 45), uniform(-709, 709), powers(-60, 0)]
POSITIVE = [uniform(0.5, 2), uniform(0, 10), powers(-1073, 1023), lambda: 1 - powers(-50, -1)()]
UNIT = [uniform(-1, 1), lambda: 1 - powers(-50, 0)(), powers(-60, 0)]
# The third kind is where the most bits cancel in reducing an angle.
ANGLES = [uniform(-4, 4), uniform(-2e6, 2e6), lambda: math.pi / 2 * random.randrange(600000), powers(-30, 60)]
OWN = {
    "log2": lambda x: mpmath.log(x, 2),
    "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "pow": mpmath.power,
}


def draw(kinds, count=40):
    return [[kinds[i % len(kinds)]()] for i in range(count)]


def row(name, arguments):
    exact = (OWN.get(name) or getattr(mpmath, name))(*map(mpmath.mpf, arguments))
    return [*arguments, float(exact), round(float((exact - float(exact)) / math.ulp(float(exact))), 2)]


groups = {
    "exp expm1 sinh cosh tanh asinh atan erf sigmoid softplus": draw(ANY),
    "log log2 log10 log1p": draw(POSITIVE),
    "acosh": [[1 + x] for [x] in draw(POSITIVE)],
    "asin acos atanh": draw(UNIT),
    "sin cos tan": draw(ANGLES),
    "atan2": [[x, random.uniform(-3, 3)] for [x] in draw(ANY)],
    # These exponents magnify the logarithm's error most.
    "pow": [[x, random.uniform(-1000, 1000) / math.log2(x)] for [x] in draw(POSITIVE, 120)],
}
tables = {name: [row(name, each) for each in rows] for names, rows in groups.items() for name in names.split()}
lines = ",\n".join(f'"{name}":{json.dumps(rows, separators=(",", ":"))}' for name, rows in tables.items())
pathlib.Path(__file__).with_name("doubles.json").write_text(f"{{\n{lines}\n}}\n")
