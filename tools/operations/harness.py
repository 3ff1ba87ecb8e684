"""Builds a case from one MIL operation, its arguments and a reference implementation."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import coremltools as ct
import numpy as np
import torch
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Function, Program, types
from coremltools.converters.mil.mil.types.symbolic import is_symbolic

from tools.cases import Array, Case, Step
from tools.conversion import convert
from tools.operations.inputs import Input, cast, feature_type

type NamedCase = tuple[str, Case]
type Cases = Iterator[NamedCase]
type Arguments = Mapping[str, Any]
type Reference = Callable[..., Any]


def case(
    name: str,
    reference: Reference,
    /,
    *,
    ios: int = 15,
    each: Sequence[Any] = ({},),
    build: Callable[..., Any] | None = None,
    atol: float = 1e-5,
    rtol: float = 1e-4,
    **arguments: Any,
) -> NamedCase:
    """A case named `<operation>` or `<operation>-<variant>`, in the opset of version `ios`.

    `arguments` are the operation's: an `Input`, alone or in a list, is an input of the model and
    all else is constant. `reference` gets, by name, those that its signature lists, and returns an
    array or a tuple of them. The operation is applied once for every entry of `each`, which adds
    arguments; the outputs are `y0`, `y1` and so on. `build` replaces the plain call of the
    operation, for a case that needs blocks or several operations.
    """
    operation = name.partition("-")[0]
    calls = [{**arguments, **extra} for extra in each]
    inputs = _name_inputs(calls)
    ranges: dict[tuple[int, ...], Any] = {}
    declared = [value.declare(feature, ranges) for value, feature in inputs.items()]
    target = ct.target[f"iOS{ios}"]
    program = _program(build or getattr(mb, operation), calls, inputs, declared, target)
    function = program.functions["main"]
    count = max(len(value.values) for value in inputs)
    steps = [_step(name, reference, calls, inputs, function.outputs, n) for n in range(count)]
    model = convert(program, target, inputs=declared, pass_pipeline=ct.PassPipeline.EMPTY)
    if not function.find_ops(op_type=operation):
        raise ValueError(f"{name}: the program has no {operation} operation")
    return name, Case("PyTorch or NumPy", model, steps, atol, rtol)


def pytorch(reference: Reference) -> Reference:
    """Makes a reference receive tensors in place of arrays."""

    def tensor(value: Any) -> Any:
        return torch.from_numpy(value.copy()) if isinstance(value, np.ndarray) else value

    @functools.wraps(reference)
    def wrapper(**arguments: Any) -> Any:
        return reference(**{name: tensor(value) for name, value in arguments.items()})

    return wrapper


def _name_inputs(calls: Sequence[Arguments]) -> dict[Input, str]:
    """Names each input after its argument, with a number where that name is taken."""
    names: dict[Input, str] = {}
    for call in calls:
        for argument, value in call.items():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Input) and item not in names:
                    taken = argument in names.values()
                    names[item] = f"{argument}_{len(names)}" if taken else argument
    return names


def _program(
    build: Callable[..., Any],
    calls: Sequence[Arguments],
    inputs: Mapping[Input, str],
    declared: Sequence[Any],
    target: Any,
) -> Any:
    placeholders = {t.name: mb.placeholder(t.shape.symbolic_shape, t.dtype) for t in declared}
    with Function(placeholders, opset_version=target) as function:
        variables = {value: value.restore(function.inputs[name]) for value, name in inputs.items()}
        results = [
            result for call in calls for result in _listed(build(**_substitute(call, variables)))
        ]
        outputs = [cast(r, feature_type(types.nptype_from_builtin(r.dtype))) for r in results]
        for number, output in enumerate(outputs):
            output.set_name(f"y{number}")
        function.set_outputs(outputs)
    program = Program()
    program.add_function("main", function)
    return program


def _step(
    name: str,
    reference: Reference,
    calls: Sequence[Arguments],
    inputs: Mapping[Input, str],
    outputs: Sequence[Any],
    number: int,
) -> Step:
    wanted = inspect.signature(reference).parameters
    values = {value: value.value(number) for value in inputs}
    answers = [
        np.asarray(answer)
        for call in calls
        for answer in _listed(
            reference(**{k: v for k, v in _substitute(call, values).items() if k in wanted})
        )
    ]
    expected = {
        output.name: _checked(name, output, answer)
        for output, answer in zip(outputs, answers, strict=True)
    }
    return Step({feature: value.feature(number) for value, feature in inputs.items()}, expected)


def _checked(name: str, output: Any, answer: Array) -> Array:
    """coremltools infers shapes independently, so a mismatch shows a wrong reference."""
    if output.rank != answer.ndim or any(
        not is_symbolic(inferred) and inferred != size
        for inferred, size in zip(output.shape, answer.shape, strict=True)
    ):
        raise ValueError(
            f"{name}: {output.name} is {output.shape} but its answer is {answer.shape}"
        )
    return answer.astype(types.nptype_from_builtin(output.dtype))


def _substitute(call: Arguments, replacements: Mapping[Input, Any]) -> dict[str, Any]:
    def replaced(value: Any) -> Any:
        if isinstance(value, list):
            return [replaced(item) for item in value]
        return replacements[value] if isinstance(value, Input) else value

    return {name: replaced(value) for name, value in call.items()}


def _listed(results: Any) -> list[Any]:
    return list(results) if isinstance(results, tuple | list) else [results]
