"""Scattering by index, with several updates to one place."""

from typing import Any

import numpy as np

from tools.cases import Array
from tools.operations.harness import Cases, case
from tools.operations.inputs import Input, distinct, floats, ints

COMBINE = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
}
MODES = [{"mode": mode} for mode in ("update", *COMBINE)]


def cases() -> Cases:
    data = floats((2, 3, 2))
    updates = Input(distinct((2, 3, 2)).value(0) + 0.5)
    yield case(
        "scatter",
        scatter,
        data=data,
        indices=Input([2, -3, 2]),
        updates=updates,
        axis=1,
        each=MODES,
    )
    yield case(
        "scatter-flexible",
        scatter,
        ios=17,
        data=ints((3, 2), (4, 3)),
        indices=Input([2], [3, 0]),
        updates=ints((1, 2), (2, 3)),
        axis=0,
        each=[mode for mode in MODES if mode["mode"] != "div"],
    )
    yield case(
        "scatter_along_axis",
        scatter_along_axis,
        data=data,
        indices=Input(np.random.randint(-2, 2, (2, 3, 2))),
        updates=updates,
        axis=-1,
        each=MODES,
    )
    yield case(
        "scatter_nd",
        scatter_nd,
        data=data,
        indices=Input(np.random.randint(-2, 2, (2, 3, 2))),
        updates=updates,
        each=MODES,
    )
    yield case(
        "scatter_nd-flexible",
        scatter_nd,
        ios=17,
        data=ints((3, 2), (4, 3)),
        indices=Input([[2, 1]], [[3, 2], [0, 1]]),
        updates=ints((1,), (2,)),
        mode="update",
    )


def updated(data: Array, places: Any, updates: Array, mode: str) -> Array:
    result = data.copy()
    if mode == "update":
        result[places] = updates
    else:
        COMBINE[mode].at(result, places, updates)
    return result


def scatter(data: Array, indices: Array, updates: Array, axis: int, mode: str) -> Array:
    return updated(data, (*[slice(None)] * axis, indices), updates, mode)


def scatter_along_axis(data: Array, indices: Array, updates: Array, axis: int, mode: str) -> Array:
    places: list[Array] = list(np.indices(indices.shape))
    places[axis] = indices
    return updated(data, tuple(places), updates, mode)


def scatter_nd(data: Array, indices: Array, updates: Array, mode: str) -> Array:
    return updated(data, tuple(np.moveaxis(indices, -1, 0)), updates, mode)
