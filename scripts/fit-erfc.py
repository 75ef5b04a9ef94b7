"""Prints the polynomial behind the float64 erfc. It needs more digits than JavaScript has: `pip install mpmath`."""

from mpmath import chebyfit, erfc, exp, mp, mpf

mp.dps = 50
FIRST, LAST, PIVOT, TERMS = mpf(0.5), mpf(27.5), 4, 21


def scaled(t):
    """(x + PIVOT) exp(x^2) erfc(x), where t = (x - PIVOT) / (x + PIVOT)."""
    x = PIVOT * (1 + t) / (1 - t)
    return (x + PIVOT) * exp(x * x) * erfc(x)


coefficients, error = chebyfit(scaled, [(x - PIVOT) / (x + PIVOT) for x in (FIRST, LAST)], TERMS, error=True)
print(f"// Error {float(error):.1e}.")
print([float(each) for each in reversed(coefficients)])
