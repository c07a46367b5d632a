"""Builds an ONNX graph while its weights go straight to disk, so that none stay in memory."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

PAGE = 4096  # onnxruntime maps the weights into memory, and can only give back whole pages
Operand = str | np.ndarray  # the name of a value in the graph, or a constant


class OnnxWriter:
    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, shape: list[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        result = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, self._outputs, self._constants)
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=operator_sets, ir_version=9), path)

    def _constant(self, array: np.ndarray) -> str:
        tensor = numpy_helper.from_array(np.ascontiguousarray(array), f"constant_{len(self._constants)}")
        if array.nbytes > PAGE:
            self._weights.write(bytes(-self._weights.tell() % PAGE))
            place = {"location": Path(self._weights.name).name, "offset": self._weights.tell()}
            length = self._weights.write(tensor.raw_data)
            tensor = TensorProto(name=tensor.name, dims=array.shape, data_type=tensor.data_type)
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in (*place.items(), ("length", length)):
                tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return tensor.name
