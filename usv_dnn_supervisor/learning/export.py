"""Writes a trained network as the ONNX file that `supervisor.networks` reads.

A forward function takes its operations as an argument. Training passes `JAX` and export passes a
`Graph`, so the network is written once and the two cannot differ.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partialmethod
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import onnx
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

from usv_dnn_supervisor.guidance.measures import BOUNDARIES
from usv_dnn_supervisor.learning.dataset import Floats
from usv_dnn_supervisor.learning.model_files import Files
from usv_dnn_supervisor.supervisor.networks import FORMAT_VERSION, METADATA_KEY

Tensor: TypeAlias = Any  # a JAX array in training, and a `Symbol` in export
Operations: TypeAlias = Any  # `JAX`, or a `Graph`


def _operations(arrays: ModuleType, **others: Callable[[Tensor], Tensor]) -> Operations:
    return SimpleNamespace(
        asinh=arrays.arcsinh,
        exp=arrays.exp,
        log=arrays.log,
        sinh=arrays.sinh,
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
    __rmul__ = __mul__

    def __abs__(self) -> "Symbol":
        """Adds a node."""
        return self.graph.node("Abs", self)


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
    sinh = partialmethod(node, "Sinh")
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


IR_VERSION, OPSET = 8, 13  # old enough for the onnxruntime builds of JetPack 5


class Network(NamedTuple):
    """A trained network, from rows of physical values to rows of physical values."""

    forward: Callable[[Operations, Tensor], Tensor]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    ranges: Mapping[str, tuple[float, float]]  # of a situation; outside them it is not used

    def __call__(self, rows: Floats) -> Floats:
        """The outputs, as the trained network itself gives them."""
        return np.asarray(self.forward(JAX, rows))


def to_onnx(network: Network) -> bytes:
    """The ONNX file's contents."""
    graph = Graph()
    result = network.forward(graph, Symbol(graph, "inputs"))
    graph.nodes.append(helper.make_node("Identity", [result.name], ["outputs"]))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", len(columns)])]
        for name, columns in (("inputs", network.inputs), ("outputs", network.outputs))
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, METADATA_KEY, inputs, outputs, graph.constants),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    card = {
        "format_version": FORMAT_VERSION,
        "inputs": network.inputs,
        "outputs": network.outputs,
        "ranges": network.ranges,
        "level_boundaries": BOUNDARIES,
    }
    helper.set_model_props(model, {METADATA_KEY: json.dumps(card)})
    onnx.checker.check_model(model, full_check=True)
    return bytes(model.SerializeToString())


def files_of(networks: Mapping[str, Network]) -> Files:
    """The ONNX file of each network, which is given by its name."""
    return {f"{name}.onnx": to_onnx(network) for name, network in networks.items()}


def runner(contents: bytes) -> Callable[[Floats], Floats]:
    """Runs an ONNX file on one thread. On small batches that is far quicker than numpy or JAX."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(contents, options, providers=["CPUExecutionProvider"])
    return lambda rows: session.run(None, {"inputs": rows})[0]


def export_error(network: Network, contents: bytes, rows: Floats) -> float:
    """The most by which the file's outputs differ from the network's; relative, above one."""
    expected = network(rows)
    difference = runner(contents)(rows) - expected
    return float((np.abs(difference) / np.maximum(np.abs(expected), 1)).max())
