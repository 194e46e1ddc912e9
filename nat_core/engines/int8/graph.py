"""Writes an ONNX graph whose matrix products are in int8."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper
from torch import Tensor

Shape = Sequence[int | None]
_CONTRIBUTED = "com.microsoft"
_OPERATORS = {"MatMulIntegerToFloat": _CONTRIBUTED, "MultiHeadAttention": _CONTRIBUTED}


class Quantised(NamedTuple):
    """Each token has its own scale, so a result never depends on the rest of the batch."""

    values: str
    peak: str  # [tokens, 1]
    signed: bool


class Graph:
    """`levels` is the largest weight: 127, or 63 for processors whose int8 sums would saturate."""

    def __init__(self, levels: int = 127) -> None:
        self._levels = levels
        self._names = (f"v{number}" for number in count())
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, shape: Shape, dtype: DTypeLike = np.float32) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value: Any, dtype: DTypeLike = np.float32) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else value
        self._constants.append(numpy_helper.from_array(np.asarray(array, dtype), name := next(self._names)))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.apply_many(1, operator, *inputs, **attributes)[0]

    def apply_many(self, outputs: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        names = [next(self._names) for _ in range(outputs)]
        domain = _OPERATORS.get(operator)
        self._nodes.append(helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return names

    def reshape(self, value: str, *shape: int) -> str:
        return self.apply("Reshape", value, self.constant(shape, np.int64))

    def split(self, value: str, parts: int) -> list[str]:
        return self.apply_many(parts, "Split", value, axis=-1, num_outputs=parts)

    def quantise(self, states: str, signed: bool = True) -> Quantised:
        """Unsigned, it is also a ReLU."""
        sizes = self.apply("Abs", states) if signed else states
        peak = self.apply("ReduceMax", sizes, self.constant([1], np.int64))
        peak = self.apply("Max", peak, self.constant(1e-12))
        values = self.apply("QuantizeLinear", self.apply("Div", states, peak), *self._steps(signed))
        return Quantised(values, peak, signed)

    def unscaled_product(self, states: Quantised, weight: Tensor) -> str:
        """With a matrix [outputs, inputs]. It is still to be multiplied by the states' peak."""
        matrix: NDArray[np.float32] = weight.detach().numpy()
        scale = np.maximum(np.maximum(matrix.max(1), -matrix.min(1)), 1e-12) / self._levels
        steps = matrix / scale[:, None]
        rounded = np.rint(steps, out=steps).astype(np.int8).T
        step, zero = self._steps(states.signed)
        weights = self.constant(rounded, np.int8)
        return self.apply("MatMulIntegerToFloat", states.values, weights, step, self.constant(scale), zero)

    def product(self, states: Quantised, weight: Tensor, bias: Tensor | None = None) -> str:
        result = self.apply("Mul", self.unscaled_product(states, weight), states.peak)
        return result if bias is None else self.apply("Add", result, self.constant(bias))

    def serialise(self, outputs: Mapping[str, str]) -> bytes:
        nodes = [*self._nodes, *(helper.make_node("Identity", [v], [name]) for name, v in outputs.items())]
        declared = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(nodes, "retouche", self._inputs, declared, self._constants)
        operators = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIBUTED, 1)]
        return bytes(helper.make_model(graph, ir_version=10, opset_imports=operators).SerializeToString())

    def _steps(self, signed: bool) -> tuple[str, str]:
        return self.constant(1 / 127 if signed else 1 / 255), self.constant(128 * signed, np.uint8)
