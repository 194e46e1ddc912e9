"""A merged model as four graphs. They mirror `model.backbone`, and a test holds the two together.

Tokens are packed. `padding` [rows, width] names the token at each place of the padded form, which only
attention needs, and `packing` [tokens] names each token's place in it.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper
from torch import Tensor, nn

from nat_core.engines.int8.engine import Tables
from nat_core.model.backbone.architecture import Architecture
from nat_core.model.backbone.layers import Norm
from nat_core.model.backbone.transformer import bucket
from nat_core.model.levt import Head, TmLevT
from nat_core.model.shortlist import Shortlist

Shape = Sequence[int | None]
_CONTRIBUTED = "com.microsoft"
_OPERATORS = {"MatMulIntegerToFloat": _CONTRIBUTED, "MultiHeadAttention": _CONTRIBUTED}
_STEPS = {True: (1 / 127, 128), False: (1 / 255, 0)}  # and zeros, of signed and of unsigned states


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
        if not signed:  # Signed states that are all zero need no floor, as their product is scaled by zero.
            peak = self.apply("Max", peak, self.constant(0.0))
        step, zero = _STEPS[signed]
        shares = self.apply("Div", states, peak)
        values = self.apply("QuantizeLinear", shares, self.constant(step), self.constant(zero, np.uint8))
        return Quantised(values, peak, signed)

    def product(self, states: Quantised, weight: Tensor, bias: Tensor | None = None) -> str:
        """With a matrix [outputs, inputs]."""
        matrix: NDArray[np.float32] = weight.detach().numpy()
        scale = np.maximum(np.maximum(matrix.max(1), -matrix.min(1)), 1e-12) / self._levels
        steps = matrix / scale[:, None]
        rounded = np.rint(steps, out=steps).astype(np.int8).T
        step, zero = _STEPS[states.signed]
        weights, scales = self.constant(rounded, np.int8), self.constant(np.float32(step) * scale)
        result = self.apply(
            "MatMulIntegerToFloat", states.values, weights, states.peak, scales, self.constant(zero, np.uint8)
        )
        return result if bias is None else self.apply("Add", result, self.constant(bias))

    def model(self, outputs: Mapping[str, str]) -> onnx.ModelProto:
        """Each of the `outputs` is renamed, since an `Identity` would copy it at every pass."""
        names = {value: name for name, value in outputs.items()}
        for values in (side for node in self._nodes for side in (node.input, node.output)):
            values[:] = [names.get(value, value) for value in values]
        declared = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "retouche", self._inputs, declared, self._constants)
        operators = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIBUTED, 1)]
        return helper.make_model(graph, ir_version=10, opset_imports=operators)


def tables(model: TmLevT, shortlist: Shortlist) -> Tables:
    embeddings, encoder, architecture = model.embeddings, model.encoder, model.encoder.architecture
    reach, half = architecture.max_distance, architecture.buckets // 2
    ahead = torch.arange(-reach, reach + 1)
    encoder_bias = torch.zeros(architecture.heads, len(ahead))
    if encoder.distances is not None:
        encoder_bias = encoder.distances[bucket(ahead.abs(), half, reach) + half * (ahead > 0)].T
    tensors = {
        "embeddings": torch.cat([embeddings.table.half(), embeddings.added().half()]),
        "shortlist": torch.from_numpy(shortlist),
        "logit_bias": embeddings.logits(torch.zeros(1, architecture.width))[0],
        "embedding_scale": torch.tensor(architecture.embedding_scale),
        "input_marks": embeddings.spread * model.input_marks,
        "output_marks": model._output_spread * model.output_marks,
        "looks_ahead": embeddings.spread * model.looks_ahead,
        "has_sinusoids": torch.tensor(encoder.distances is None),
        "encoder_bias": encoder_bias,
        "survey_bias": model.decoder._position_bias(ahead[None, None], causal=False)[0, :, 0],
        "causal_bias": model.decoder._position_bias(ahead[None, None], causal=True)[0, :, 0],
    }
    return Tables(**{name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()})


def probe() -> bytes:
    """A graph that multiplies 64 ones by as many, with the largest weights."""
    graph = Graph(127)
    product = graph.product(graph.quantise(graph.input("states", (8, 64))), torch.ones(64, 64))
    return bytes(graph.model({"sums": product}).SerializeToString())


@torch.no_grad()
def write_model(model: TmLevT, shortlist: Shortlist, levels: int, folder: Path) -> None:
    tables(model, shortlist).write(folder)
    for name, graph in graphs(model, shortlist, levels):
        # Weights in a file of their own are mapped, where those in the graph would be parsed and copied.
        onnx.save(graph, folder / f"{name}.onnx", save_as_external_data=True, location=f"{name}.weights")


def graphs(model: TmLevT, shortlist: Shortlist, levels: int) -> Iterator[tuple[str, onnx.ModelProto]]:
    """Yields each graph with its name, one at a time to keep the memory low."""
    yield "encoder", _encoder(model, _Stack(model.encoder.architecture, levels))
    yield "decoder", _decoder(model, _Stack(model.decoder.architecture, levels))
    yield "heads", _heads(model, Graph())
    yield "words", _words(model, shortlist, Graph(levels))


class _Stack(Graph):
    """A graph of transformer blocks. They come out of a `ModuleList`, which has lost their types."""

    def __init__(self, architecture: Architecture, levels: int) -> None:
        super().__init__(levels)
        self.architecture, self._norm_first = architecture, architecture.family == "t5"
        self.inner_width = architecture.heads * architecture.head_width
        self.embedded = self.input("embedded", [None, architecture.width])
        self.padding = self.input("padding", [None, None], np.int64)
        self.packing = self.input("packing", [None], np.int64)
        self.bias = self.input("bias", [None, None, None, None])

    def norm(self, norm: nn.Module, states: str) -> str:
        if not isinstance(norm, Norm):
            return states
        weight = self.constant(norm.weight * (1 + norm.gain))
        if norm.bias is None:
            return self.apply("SimplifiedLayerNormalization", states, weight, epsilon=norm.epsilon, axis=-1)
        return self.apply(
            "LayerNormalization", states, weight, self.constant(norm.bias), epsilon=norm.epsilon
        )

    def project(self, projection: Any, states: str) -> str:
        return self.product(self.quantise(states), projection.weight, projection.bias)

    def enter(self, block: Any, states: str) -> str:
        return self.norm(block.norm, states) if self._norm_first else states

    def leave(self, block: Any, states: str, update: str) -> str:
        total = self.apply("Add", states, update)
        return total if self._norm_first else self.norm(block.norm, total)

    def pad(self, packed: str) -> str:
        return self.apply("Gather", packed, self.padding)

    def attend(self, block: Any, states: str, query: str, keys: str, values: str, bias: str) -> str:
        settings = {"num_heads": self.architecture.heads, "scale": float(self.architecture.attention_scale)}
        mixed = self.apply("MultiHeadAttention", self.pad(query), keys, values, "", "", bias, **settings)
        packed = self.apply("Gather", self.reshape(mixed, -1, self.inner_width), self.packing)
        return self.leave(block, states, self.project(block.out, packed))

    def feed(self, block: Any, states: str) -> str:
        entered, activation = self.enter(block, states), self.architecture.activation
        if activation == "relu" and block.up.bias is None and block.down.bias is None:
            # A token's scale passes through a ReLU, so the wide tensor need not be rescaled.
            quantised = self.quantise(entered)
            wide = self.product(quantised._replace(peak=self.constant(1.0)), block.up.weight)
            inner = self.quantise(wide, signed=False)
            inner = inner._replace(peak=self.apply("Mul", inner.peak, quantised.peak))
            return self.leave(block, states, self.product(inner, block.down.weight))
        wide = self.project(block.up, entered)
        if activation in ("swish", "silu"):
            wide = self.apply("Mul", wide, self.apply("Sigmoid", wide))
        else:
            wide = self.apply(activation.capitalize(), wide)
        return self.leave(block, states, self.project(block.down, wide))


def _encoder(model: TmLevT, graph: _Stack) -> onnx.ModelProto:
    states, shape = graph.embedded, (graph.architecture.heads, graph.architecture.head_width)
    for attention, feed in zip(model.encoder.attention, model.encoder.feed, strict=True):
        query, keys, values = graph.split(graph.project(attention.qkv, graph.enter(attention, states)), 3)
        states = graph.attend(attention, states, query, graph.pad(keys), graph.pad(values), graph.bias)
        states = graph.feed(feed, states)
    marks = graph.input("marks", [None, graph.architecture.width])
    encoded = graph.quantise(graph.apply("Add", graph.norm(model.encoder.norm, states), marks))
    outputs = {}
    crosses: list[Any] = [*model.decoder.cross]
    for layer, cross in enumerate(crosses):
        parts = graph.split(graph.product(encoded, cross.kv.weight, cross.kv.bias), 2)
        for kind, part in zip(("keys", "values"), parts, strict=True):
            by_head = graph.reshape(graph.pad(part), 0, 0, *shape)
            outputs[f"source_{kind}_{layer}"] = graph.apply("Transpose", by_head, perm=[0, 2, 1, 3])
    return graph.model(outputs)


def _decoder(model: TmLevT, graph: _Stack) -> onnx.ModelProto:
    """`seen` [rows, length] names each row's keys among the past ones and, after them, this pass's."""
    decoder, architecture = model.decoder, graph.architecture
    seen = graph.input("seen", [None, None], np.int64)
    source_bias = graph.input("source_bias", [None, 1, None, None])
    by_head = [None, architecture.heads, None, architecture.head_width]
    states, outputs = graph.embedded, {}
    for layer, (attention, cross) in enumerate(zip(decoder.attention, decoder.cross, strict=True)):
        query, *fresh = graph.split(graph.project(attention.qkv, graph.enter(attention, states)), 3)
        own, source = [], []
        for kind, part in zip(("keys", "values"), fresh, strict=True):
            past = graph.input(f"past_{kind}_{layer}", [None, graph.inner_width])
            own.append(graph.apply("Gather", graph.apply("Concat", past, part, axis=0), seen))
            outputs[f"{kind}_{layer}"] = own[-1]
            source.append(graph.input(f"source_{kind}_{layer}", by_head))
        states = graph.attend(attention, states, query, own[0], own[1], graph.bias)
        query = graph.project(cross.query, graph.enter(cross, states))
        states = graph.attend(cross, states, query, source[0], source[1], source_bias)
        states = graph.feed(decoder.feed[layer], states)
    return graph.model({"states": graph.norm(decoder.norm, states)} | outputs)


def _heads(model: TmLevT, graph: Graph) -> onnx.ModelProto:
    """Small enough to stay in float32."""
    pairs = graph.input("pairs", [None, 2 * model.decoder.architecture.width])

    def linear(layer: nn.Linear, states: str) -> str:
        return graph.apply("Gemm", states, graph.constant(layer.weight), graph.constant(layer.bias), transB=1)

    def logits(head: Head) -> str:
        scale, shift = graph.constant(head.norm.weight), graph.constant(head.norm.bias)
        normal = graph.apply("LayerNormalization", pairs, scale, shift, epsilon=head.norm.eps)
        return linear(head.output, graph.apply("Gelu", linear(head.hidden, normal)))

    deletions, gaps = logits(model.delete_head), logits(model.gap_head)
    return graph.model({"deletions": graph.apply("Sigmoid", deletions), "gaps": graph.apply("Softmax", gaps)})


def _words(model: TmLevT, shortlist: Shortlist, graph: Graph) -> onnx.ModelProto:
    """Scores the listed pieces, and then the `others` [width, pieces] that a batch may write."""
    embeddings, width = model.embeddings, model.decoder.architecture.width
    table = torch.cat([embeddings.table, embeddings.added()])
    # The last norm makes a few of the state's dimensions huge, and they would leave the rest no precision.
    # Moving half of that into the table cuts the error sixtyfold.
    norm = model.decoder.norm
    gain = (norm.weight * (1 + norm.gain)).abs() if isinstance(norm, Norm) else torch.ones(width)
    balance = (gain.clamp(min=1e-6) / table.std(0).clamp(min=1e-6)).sqrt()
    states = graph.input("states", [None, width])
    balanced = graph.apply("Mul", states, graph.constant(embeddings.logit_scale / balance))
    logits = graph.product(graph.quantise(balanced), table[torch.from_numpy(shortlist)].mul_(balance))
    scaled = graph.apply("Mul", states, graph.constant(embeddings.logit_scale))
    others = graph.apply("MatMul", scaled, graph.input("others", [width, None]))
    logits = graph.apply("Concat", logits, others, axis=1)
    owned = graph.apply("Gather", graph.input("bias", [None, None]), graph.input("owners", [None], np.int64))
    return graph.model({"scores": graph.apply("LogSoftmax", graph.apply("Add", logits, owned))})
