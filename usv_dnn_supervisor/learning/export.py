"""Writes a trained network as the ONNX file that `supervisor.networks` reads."""

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper

from usv_dnn_supervisor.guidance.measures import BOUNDARIES
from usv_dnn_supervisor.learning.dataset import Floats
from usv_dnn_supervisor.learning.graph import JAX, Graph, Operations, Symbol, Tensor
from usv_dnn_supervisor.supervisor.networks import FORMAT_VERSION, METADATA_KEY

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


def export_error(network: Network, contents: bytes, rows: Floats) -> float:
    """The most by which the file's outputs differ from the network's; relative, above one."""
    session = onnxruntime.InferenceSession(contents, providers=["CPUExecutionProvider"])
    expected = network(rows)
    difference = session.run(None, {"inputs": rows})[0] - expected
    return float((np.abs(difference) / np.maximum(np.abs(expected), 1)).max())
