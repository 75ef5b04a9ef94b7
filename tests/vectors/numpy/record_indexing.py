"""Writes indexing.json, NumPy's answers for seeded indices. Run it with `pip install numpy`.

In each case `x` counts up from 0, so what `x[indices]` gives says where each element came from. The value that is written
counts down from -1, and `written` has what then stands in the selected places. A case that NumPy refuses has neither.
"""

import json
import pathlib

import numpy as np

random = np.random.default_rng(1)
chance = lambda share: random.random() < share
pick = lambda *items: items[random.integers(len(items))]
counting = lambda shape: np.arange(np.prod(shape, dtype=int)).reshape(shape)


def integers(length, shape):
    """Now and then, one past either end."""
    reach = length + (length == 0 or chance(0.03))
    return random.integers(-reach, reach, shape)


def draw_slice(length):
    bound = lambda: None if chance(0.5) else int(random.integers(-length - 2, length + 3))
    return slice(None) if chance(0.3) else slice(bound(), bound(), pick(None, None, 1, -1, 2, -2, 3, -7))


def draw_indices(shape):
    list_shape, list_share = pick((), (2,), (2,), (3,), (2, 2), (1, 3), (0,)), pick(0, 0.4, 0.7)
    indices, axis = [], 0
    while axis < len(shape) + chance(0.01) and not chance(0.1):
        length = shape[axis] if axis < len(shape) else 1
        if chance(0.1):
            indices.append(None)
        elif chance(0.1):
            indices.append(Ellipsis)
            axis += random.integers(3)
        elif chance(list_share / 3):
            rank = pick(0, 1, 1, 1, 2, 2, 3)
            indices.append(np.asarray(random.random(shape[axis : axis + rank]) < 0.6))
            axis += rank
        else:
            if chance(list_share):
                own = [1 if chance(0.2) else each for each in list_shape][chance(0.2) :]
                indices.append(np.asarray(integers(length, own), pick("int32", "int32", "int64", "int8")))
            else:
                indices.append(int(integers(length, ())) if chance(0.3) else draw_slice(length))
            axis += 1
    return tuple(indices)


def encode(index):
    if isinstance(index, slice):
        bounds = [index.start, index.stop, index.step][: 2 if index.step is None else 3]
        return ":".join("" if bound is None else str(bound) for bound in bounds)
    if isinstance(index, np.ndarray):
        return {"dtype": index.dtype.name, "shape": index.shape, "values": index.astype(int).ravel().tolist()}
    return "..." if index is Ellipsis else index


def draw_case():
    shape = [int(pick(1, 2, 3, 3, 4, 5)) * (not chance(0.03)) for _ in range(pick(0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4))]
    x, indices = counting(shape), draw_indices(shape)
    case = {"shape": shape, "indices": [encode(index) for index in indices]}
    try:
        selected = np.array(x[indices])
    except IndexError:
        return case
    if selected.size > 40 or (selected.size == 0 and chance(0.6)):
        return draw_case()
    value_shape = [1 if chance(0.2) else each for each in selected.shape][pick(0, 0, 1, 2, 9) :]
    x[indices] = -1 - counting(value_shape)
    written = x.ravel()[selected.ravel()]
    read = {"shape": selected.shape, "values": selected.ravel().tolist()}
    return {**case, "read": read, "valueShape": value_shape, "written": written.tolist()}


lines = ",\n".join(json.dumps(draw_case(), separators=(",", ":")) for _ in range(700))
pathlib.Path(__file__).with_name("indexing.json").write_text(f"[\n{lines}\n]\n")
