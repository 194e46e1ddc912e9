"""What CUDA asks of the model and its engine, as far as a CPU can show it."""

from unittest.mock import Mock

import pytest
import torch
from torch.nn import functional

from nat_core.engines.bucketed import BucketedEngine, Replayed
from nat_core.loading import load_model
from nat_core.model.config import ModelConfig
from nat_core.model.copy_gate import Recollection, features
from nat_core.model.encoding import Encoding, Mark
from tests import tiny


@pytest.mark.parametrize("backbone", [tiny.t5, tiny.marian])
@pytest.mark.parametrize("lengths", [[5], [1, 1], [3, 7]])
def test_attention_gets_tensors_that_the_fused_kernels_accept(monkeypatch, backbone, lengths):
    model = load_model(ModelConfig("en", "fr", str(backbone()), "", rank=0), None, torch.device("cpu"))
    engine, attention = BucketedEngine(model), Mock(wraps=functional.scaled_dot_product_attention)
    monkeypatch.setattr(functional, "scaled_dot_product_attention", attention)
    ids = [[5] * length for length in lengths]
    with engine.scope():
        source = engine.encode([Encoding(row, [Mark.PLAIN] * len(row)) for row in ids])
        engine.decode_bidirectional(ids, source)
        engine.decode_causal(ids, source, engine.new_cache(), [0] * len(ids))
    layouts = {(tensor.dim(), tensor.stride(-1)) for call in attention.call_args_list for tensor in call.args}
    assert layouts == {(4, 1)}


@pytest.mark.parametrize("failing", ["capture_begin", "capture_end"])
def test_a_failed_capture_leaves_the_thread_on_its_own_stream(monkeypatch, failing):
    """The streams and the graph are mocks. The context that drives them is torch's own."""
    current = [own := Mock()]

    class Stream:
        def __init__(self, stream):
            self._stream = stream

        def __enter__(self):
            self._before, current[0] = current[0], self._stream

        def __exit__(self, *error):
            current[0] = self._before

    graph = Mock(**{f"{failing}.side_effect": RuntimeError("capture failed")})
    mocks = {"stream": Stream, "current_stream": lambda: current[0], "CUDAGraph": lambda: graph}
    for name, mock in (mocks | dict.fromkeys(("Stream", "synchronize", "empty_cache"), Mock)).items():
        monkeypatch.setattr(torch.cuda, name, mock)
    monkeypatch.setattr(torch._C, "_host_emptyCache", Mock(), raising=False)
    monkeypatch.setattr(torch.cuda.graph, "default_capture_stream", Mock())
    with pytest.raises(RuntimeError, match="capture failed"):
        Replayed(lambda tensor: (tensor,))._record((torch.zeros(1),))
    assert current == [own]


def test_the_gate_sees_the_same_features_in_mixed_precision():
    states = torch.randn(300, 4, generator=torch.Generator().manual_seed(0))
    zeros = torch.zeros(300, 11)
    ids = zeros[:, 0].long()
    memory = Recollection(ids, functional.normalize(states, dim=1), zeros[:, :4].long(), ids, zeros)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        assert (memory.states @ memory.states.T).max() > 1.001
        mixed = features(memory, states, zeros, [0] * 300)
    assert torch.equal(mixed, features(memory, states, zeros, [0] * 300))
