"""Activations."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from tools.cases import Array
from tools.operations.harness import Cases, Reference, case, pytorch
from tools.operations.inputs import Input, floats

# Includes the corners of the piecewise functions, and values at which exp overflows float32.
X = Input([-100, -20, -6, -3, -1.3, -0.5, -0.01, 0, 0.01, 0.5, 1, 1.7, 3, 6, 7.5, 20, 100])


def cases() -> Cases:
    yield case("relu", lambda x: np.maximum(x, 0), x=floats((2, 3), (5, 1)))
    yield case("relu6", lambda x: np.clip(x, 0, 6), x=X)
    yield case("sigmoid", pytorch(lambda x: x.sigmoid()), x=X)
    yield case("silu", pytorch(lambda x: functional.silu(x)), x=X)
    yield case("softplus", lambda x: np.logaddexp(x, 0), x=X)
    yield case("softsign", pytorch(lambda x: functional.softsign(x)), x=X)
    modes = ["EXACT", "TANH_APPROXIMATION", "SIGMOID_APPROXIMATION"]
    yield case("gelu", gelu, x=X, each=[{"mode": mode} for mode in modes])
    axes = [{"axis": axis} for axis in (-1, 0, 1, -2)]
    yield case("softmax-axes", softmax, x=floats((2, 3, 2)), each=axes)
    yield case("softmax-large", softmax, x=Input([[1000.0, 999, -1000]], [[-900.0, -901]]), axis=1)

    # From iOS 17 a parameter's type may differ from the input's.
    alphas = [{"alpha": 0.5}, {"alpha": np.float16(1.5)}]
    yield case("elu", elu, ios=17, x=X, each=alphas)
    yield case("leaky_relu", leaky_relu, ios=17, x=X, each=[*alphas, {"alpha": -0.25}])
    yield case(
        "thresholded_relu",
        lambda x, alpha: x * (x >= alpha),
        x=X,
        each=[{"alpha": 0.5}, {"alpha": -1.0}],
    )

    pairs = [{"alpha": 0.25, "beta": 0.5}, {"alpha": -1.5, "beta": 4.0}]
    for name, reference in WITH_ALPHA_AND_BETA.items():
        yield case(name, reference, x=X, each=pairs)
    yield case(
        "sigmoid_hard-ios17",
        WITH_ALPHA_AND_BETA["sigmoid_hard"],
        ios=17,
        x=X,
        alpha=np.float16(0.25),
        beta=np.float16(0.5),
    )

    # Equal dimensions let slopes along the wrong axis broadcast, and so give wrong values.
    slopes = np.array([0.25, -0.5, 2], np.float32)
    yield case("prelu", prelu, x=floats((1, 3, 3, 3)), alpha=slopes)
    # Other ranks allow only equal slopes.
    ranks = [{"x": floats((1, 3, 2))}, {"x": floats((2, 3, 1, 1, 2))}]
    yield case("prelu-ranks", prelu, alpha=np.full(3, 0.25, np.float32), each=ranks)
    yield case(
        "softplus_parametric",
        softplus_parametric,
        x=floats((1, 3, 2, 3)),
        alpha=slopes,
        beta=np.array([1, 30, -0.5], np.float32),
    )


WITH_ALPHA_AND_BETA: dict[str, Reference] = {
    "clamped_relu": lambda x, alpha, beta: np.minimum(np.where(x >= 0, x, alpha * x), beta),
    "linear_activation": lambda x, alpha, beta: alpha * x + beta,
    "scaled_tanh": lambda x, alpha, beta: alpha * np.tanh(beta * x),
    "sigmoid_hard": lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1),
}


@pytorch
def gelu(x: Any, mode: str) -> Any:
    if mode == "SIGMOID_APPROXIMATION":
        return x * torch.sigmoid(1.702 * x)
    return functional.gelu(x, approximate="none" if mode == "EXACT" else "tanh")


@pytorch
def softmax(x: Any, axis: int) -> Any:
    return x.softmax(axis)


@pytorch
def elu(x: Any, alpha: float) -> Any:
    return functional.elu(x, float(alpha))


@pytorch
def leaky_relu(x: Any, alpha: float) -> Any:
    return functional.leaky_relu(x, float(alpha))


@pytorch
def prelu(x: Any, alpha: Any) -> Any:
    return functional.prelu(x, alpha)


def softplus_parametric(x: Array, alpha: Array, beta: Array) -> Array:
    scaled = beta[:, None, None] * x
    return alpha[:, None, None] * np.logaddexp(scaled, 0)
