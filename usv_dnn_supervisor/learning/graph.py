"""Runs a network's forward function on symbols, and so writes it down as an ONNX graph.

A forward function takes its operations as an argument. Training passes `JAX` and export passes a
`Graph`, so the network is written once and the two cannot differ.
"""

from collections.abc import Callable, Sequence
from functools import partialmethod
from types import ModuleType, SimpleNamespace
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

Tensor: TypeAlias = Any  # a JAX array in training, and a `Symbol` in export
Operations: TypeAlias = Any  # `JAX`, or a `Graph`


def _operations(arrays: ModuleType, **others: Callable[[Tensor], Tensor]) -> Operations:
    return SimpleNamespace(
        asinh=arrays.arcsinh,
        exp=arrays.exp,
        log=arrays.log,
        maximum=arrays.maximum,
        minimum=arrays.minimum,
        join=lambda parts: arrays.concatenate(parts, axis=-1),
        pick=lambda tensor, columns: tensor[..., np.asarray(columns)],
        **others,
    )


JAX = _operations(jnp, sigmoid=jax.nn.sigmoid, softmax=jax.nn.softmax)
NUMPY = _operations(np, sigmoid=lambda tensor: (1 + np.tanh(tensor / 2)) / 2)


class Symbol:
    """A tensor of a graph. Arithmetic with it, on the left, adds nodes."""

    def __init__(self, graph: "Graph", name: str) -> None:
        """Names a tensor of this graph."""
        self.graph, self.name = graph, name

    def _apply(self, kind: str, other: Tensor) -> "Symbol":
        return self.graph.node(kind, self, other)

    __add__ = partialmethod(_apply, "Add")
    __sub__ = partialmethod(_apply, "Sub")
    __mul__ = partialmethod(_apply, "Mul")
    __truediv__ = partialmethod(_apply, "Div")
    __matmul__ = partialmethod(_apply, "MatMul")


class Graph:
    """The operations of `JAX`, each of which adds a node."""

    def __init__(self) -> None:
        """An empty graph."""
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *operands: Tensor, **attributes: Any) -> Symbol:
        """Adds one ONNX operator; an operand that is no symbol becomes a constant."""
        names = [self._name(operand) for operand in operands]
        result = Symbol(self, f"{kind.lower()}_{len(self.nodes)}")
        self.nodes.append(helper.make_node(kind, names, [result.name], **attributes))
        return result

    def _name(self, operand: Tensor) -> str:
        if isinstance(operand, Symbol):
            return operand.name
        array = np.asarray(operand)
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    asinh = partialmethod(node, "Asinh")
    exp = partialmethod(node, "Exp")
    log = partialmethod(node, "Log")
    maximum = partialmethod(node, "Max")
    minimum = partialmethod(node, "Min")
    sigmoid = partialmethod(node, "Sigmoid")
    softmax = partialmethod(node, "Softmax", axis=-1)

    def join(self, parts: Sequence[Symbol]) -> Symbol:
        """The columns of all the parts."""
        return self.node("Concat", *parts, axis=-1)

    def pick(self, tensor: Symbol, columns: Sequence[int]) -> Symbol:
        """Some columns."""
        return self.node("Gather", tensor, list(columns), axis=-1)
