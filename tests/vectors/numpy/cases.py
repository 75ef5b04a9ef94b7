"""How the recording scripts write a case: a function's name, its arguments and the result."""

import json
import pathlib

import numpy as np

cases = []


def encode(x):
    if hasattr(x, "__array__"):
        x = np.asarray(x)
        if x.dtype.kind == "c":
            return {"real": encode(x.real), "imag": encode(x.imag)}
        spell = lambda value: {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(str(value), str(value))
        values = [spell(value) for value in (x.astype(np.uint8) if x.dtype == bool else x).ravel()]
        return {"dtype": x.dtype.name, "shape": x.shape, "values": " ".join(values)}
    if isinstance(x, dict):
        return {key: encode(value) for key, value in x.items()}
    return [encode(item) for item in x] if isinstance(x, (list, tuple)) else x


def case(name, *arguments, want):
    cases.append({"name": name, "arguments": encode(arguments), "want": encode(want)})


def write(file):
    lines = ",\n".join(json.dumps(each, separators=(",", ":")) for each in cases)
    pathlib.Path(__file__).with_name(file).write_text(f"[\n{lines}\n]\n")
