"""Each tuned engine against the torch module, on tiny models with a random adapter."""

import shutil
from dataclasses import replace
from random import Random

import pytest
import torch

from nat_core.decoding.confidence import Outcome
from nat_core.decoding.job import Job
from nat_core.decoding.loop import decode, decode_all
from nat_core.decoding.runtime import Runtime, Scores
from nat_core.engines.bucketed import BucketedEngine
from nat_core.engines.eager import EagerEngine
from nat_core.engines.int8 import cache, engine, export
from nat_core.errors import ModelError
from nat_core.loading import load_model, load_runtime
from nat_core.model.config import ADAPTER, ModelConfig, read_config
from nat_core.model.example import Example, Match
from nat_core.model.weights import save_weights
from tests import tiny

CPU = torch.device("cpu")
EXAMPLES = [
    Example((source * times,), (Match((tiny.UNITS[9][0],), (target,), 0.7),) * (times < 3))
    for times, (source, target) in zip((1, 2, 9, 1), tiny.UNITS[::77], strict=False)
]


@pytest.fixture(scope="module", params=[tiny.t5, tiny.marian])
def folder(request, tmp_path_factory):
    config = ModelConfig("en", "fr", str(request.param()), "", rank=4)
    torch.manual_seed(4)
    model = load_model(config, None, CPU)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.05 * torch.randn_like(parameter)
    save_weights(model, (path := tmp_path_factory.mktemp("model")) / ADAPTER)
    return config, path


@pytest.fixture(scope="module", params=["int8", "bucketed", "cuda"])
def pair(request, folder):
    """A runtime, the plain one, and how far apart their log-probabilities may be."""
    plain = load_runtime(*folder, CPU, tuned=False)
    if request.param == "bucketed":
        return Runtime(BucketedEngine(plain.engine.model), plain.config), plain, 1e-3
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    return load_runtime(*folder, torch.device("cuda") if request.param == "cuda" else CPU), plain, 0.25


def draft(random, runtime, longest=40):
    return random.choices(sorted(runtime.vocabulary.pieces), k=random.randint(1, longest))


def assert_near(scores, expected, tolerance):
    for own, other in zip(scores, expected, strict=True):
        possible, found = other > -100, torch.as_tensor(own).cpu()
        assert (found - other)[possible].abs().max() < tolerance
        assert found[~possible].max() < -100


@pytest.mark.parametrize("rows", [[0], [2], [0, 1, 2, 3]])
def test_the_heads_and_the_fill_agree(pair, rows):
    tuned, plain, tolerance = pair
    encoder_outputs = [runtime.encode([EXAMPLES[row] for row in rows]) for runtime in (tuned, plain)]
    random = Random(1)
    for _ in range(4):
        some = sorted(random.sample(range(len(rows)), random.randint(1, len(rows))))
        drafts = {row: draft(random, plain) for row in some}
        own, expected = (encoder_output.predict_edits(drafts) for encoder_output in encoder_outputs)
        for row in drafts:
            assert own[row].deletions == pytest.approx(expected[row].deletions, abs=tolerance / 4)
            assert own[row].gaps == pytest.approx(expected[row].gaps, abs=3)
        wanted = {row: [0, len(ids) - 1] for row, ids in drafts.items()}
        assert_near(
            *(encoder_output.score_slots(drafts, wanted) for encoder_output in encoder_outputs), tolerance
        )


@pytest.mark.parametrize("rows", [[2], [0, 1, 2, 3]])
def test_a_scan_that_takes_tokens_back_and_loses_rows_equals_one_pass(pair, rows):
    tuned, plain, tolerance = pair
    encoder_output, whole = (runtime.encode([EXAMPLES[row] for row in rows]) for runtime in (tuned, plain))
    random, key_values = Random(2), encoder_output.new_cache(range(len(rows)))
    settled = {row: [plain.vocabulary.start] for row in range(len(rows))}
    for turn in range(12):
        if turn % 4 == 3 and len(settled) > 1:
            del settled[random.choice([*settled])]
        histories = {row: ids + draft(random, plain, 30) for row, ids in settled.items()}
        offsets = [len(ids) - 1 for ids in settled.values()]
        expected = [
            whole.force_decode(row, [ids[1:]])[0][len(settled[row]) - 1 :] for row, ids in histories.items()
        ]
        assert_near(key_values.advance(histories, offsets), expected, tolerance)
        for row, ids in histories.items():
            settled[row] = ids[: random.randint(len(settled[row]), len(ids))] + draft(random, plain, 1)
    candidates = [draft(random, plain) for _ in range(3)]
    assert_near(encoder_output.force_decode(0, candidates), whole.force_decode(0, candidates), tolerance)


def test_an_encoding_is_reused_only_for_the_same_example_and_fixed_weights(folder):
    runtime = load_runtime(*folder, CPU)
    first = runtime.encode(EXAMPLES[:1])
    assert runtime.encode([replace(EXAMPLES[0])]) is first
    assert runtime.encode([replace(EXAMPLES[0], matches=())]) is not first
    for number in range(100):
        runtime.encode([Example((f"Open door {number}.",))])
    assert runtime.encode(EXAMPLES[:1]) is not first
    learning = Runtime(EagerEngine(load_model(*folder, CPU)), runtime.config)
    assert learning.encode(EXAMPLES[:1]) is not learning.encode(EXAMPLES[:1])


@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_a_lane_gives_what_all_the_cores_give(monkeypatch, decoder):
    monkeypatch.setattr(engine, "usable_threads", lambda: 2)
    runtime = load_runtime(read_config(tiny.erratic_model()), tiny.erratic_model(), CPU)
    examples = [Example((unit[0],), EXAMPLES[0].matches) for unit in tiny.UNITS[:30]]
    together, side_by_side = ([Job(example, runtime.vocabulary) for example in examples] for _ in "ab")
    [*decode(runtime, together, decoder)]
    count, lane = runtime.lanes()
    ended = [at for at, step in decode_all(lane, side_by_side, decoder) if isinstance(step, Outcome)]
    assert sorted(ended) == [*range(30)]
    assert count == 2 and lane.engine is not runtime.engine
    assert [job.text for job in side_by_side] == [job.text for job in together]


def test_scores_rank_the_best_first():
    scores = Scores(torch.tensor([[-3.0, -1.0, -2.0, -9.0]]))
    assert [*scores.ranked(0, 3)] == [1, 2, 0]
    assert (scores.of(0, 1), scores.of(0, 3)) == (-1.0, -9.0)


class TestCache:
    @pytest.fixture
    def load(self, tmp_path, monkeypatch):
        """Gives the best scores of one example, and counts preparations."""
        monkeypatch.setenv("RETOUCHE_CACHE", str(tmp_path / "cache"))
        shutil.copytree(tiny.erratic_model(), tmp_path / "model")
        graphs = export.graphs

        def load(tuned=True):
            runtime = load_runtime(read_config(tmp_path / "model"), tmp_path / "model", CPU, tuned)
            return [*map(max, runtime.encode(EXAMPLES[:1]).force_decode(0, [[5, 6]])[0].tolist())]

        load.prepared = []
        monkeypatch.setattr(export, "graphs", lambda *given: load.prepared.append(1) or graphs(*given))
        return load

    def test_a_model_is_prepared_once_and_again_when_its_adapter_changes(self, load, tmp_path):
        assert (before := load()) == load()
        assert len(load.prepared) == 1
        save_weights(load_model(read_config(tmp_path / "model"), None, CPU), tmp_path / "model" / ADAPTER)
        assert load() != before

    @pytest.mark.parametrize("name", ["decoder.onnx", "embeddings.npy", "tables.npz"])
    def test_a_damaged_file_is_made_again(self, load, tmp_path, name):
        before = load()
        (path,) = tmp_path.glob(f"cache/int8/*/{name}")
        path.write_bytes(path.read_bytes()[:500])
        assert load() == before

    def test_a_cache_that_cannot_be_written_is_done_without(self, load, tmp_path):
        (tmp_path / "cache").write_text("a file")
        assert load() == load()
        assert len(load.prepared) == 2

    def test_seven_bit_weights_serve_where_sums_would_saturate(self, load, monkeypatch):
        monkeypatch.setattr(cache, "weight_levels", lambda _: 127)
        eight = load()  # Wrong on a processor without VNNI, so float32 is the measure.
        monkeypatch.setattr(cache, "weight_levels", lambda _: 63)
        assert eight != load() == pytest.approx(load(tuned=False), abs=0.5)

    def test_only_the_latest_models_are_kept(self, load, tmp_path, monkeypatch):
        monkeypatch.setattr(cache, "_SMALL", 0)
        monkeypatch.setattr(cache, "_MOST_KEPT", 2)
        for version in range(4):
            monkeypatch.setattr(cache, "_VERSION", version)
            load()
        load()
        assert (len([*tmp_path.glob("cache/int8/*/")]), len(load.prepared)) == (2, 4)

    def test_a_broken_adapter_is_named(self, load, tmp_path):
        (tmp_path / "model" / ADAPTER).write_bytes(b"broken")
        with pytest.raises(ModelError, match=ADAPTER):
            load()
