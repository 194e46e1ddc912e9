import json
import shutil

import pytest

from backend.errors import UserError
from backend.evaluation.shift.systems import Decoding, open_system, translate_cached
from tests import tiny
from tests.backend.evaluation.shift.sets import write, write_year
from tm_store.text.languages import Pair

GERMAN, FRENCH = Pair("en", "de"), Pair("en", "fr")


def test_an_interrupted_run_goes_on_where_it_stopped(tmp_path):
    sources, batches = ["x" * (n * 37 % 101) for n in range(300)], []

    def translate(batch):
        batches.append(batch)
        if len(batches) == 2:
            raise KeyboardInterrupt
        return [source.upper() for source in batch]

    with pytest.raises(KeyboardInterrupt):
        translate_cached(tmp_path, "upper", {"beam": 1}, lambda: translate, sources)
    expected = [source.upper() for source in sources]
    assert translate_cached(tmp_path, "upper", {"beam": 1}, lambda: translate, sources) == expected
    kept = [source for batch in (batches[0], *batches[2:]) for source in batch]
    assert kept == sorted({*sources} - {""}, key=len)
    assert translate_cached(tmp_path, "upper", {"beam": 1}, pytest.fail, sources) == expected
    assert translate_cached(tmp_path, "same", {"beam": 2}, lambda: list, sources) == sources


def test_a_damaged_cache_is_named_and_left_alone(tmp_path):
    path = write(tmp_path / "translations.db", "something else entirely\n" * 20)
    with pytest.raises(UserError, match="Name another folder with --cache"):
        translate_cached(tmp_path, "any", {}, pytest.fail, ["Hello."])
    assert path.read_text().startswith("something")


def test_t5_translates_in_int8_and_then_from_the_cache(evaluate, tmp_path, monkeypatch):
    source = write_year(tmp_path, 2019, {"en": [("The house is wonderful.", "Das Haus ist wunderbar.")]})
    arguments = "--test-set", source, "--system", "google-t5/t5-small", "--report", tmp_path / "report.json"
    rows = evaluate(*arguments)
    assert rows["google-t5/t5-small", "all"]["bleu"] == 100
    assert "CTranslate2 int8, beam 4" in (tmp_path / "report.json").read_text(encoding="utf-8")
    monkeypatch.setattr("backend.evaluation.shift.engines.load_translator", pytest.fail)
    assert evaluate(*arguments) == rows


def test_a_model_that_cannot_be_converted_runs_in_transformers(tmp_path, capsys):
    # Its tokenizer has more pieces than it has embeddings, which only CTranslate2 minds.
    system = open_system(str(tiny.t5()), FRENCH, Decoding(beam=1), tmp_path)
    assert system.method == "transformers, greedy"
    assert len(system.translate(["Open the valve.", "Close the door now."])) == 2
    assert "CTranslate2 cannot convert" in capsys.readouterr().err
    with pytest.raises(UserError, match="CTranslate2 cannot convert"):
        open_system(str(tiny.t5()), FRENCH, Decoding(engine="ctranslate2"), tmp_path)


@pytest.mark.filterwarnings("ignore:Recommended")
def test_other_weights_or_settings_do_not_share_translations(tmp_path, monkeypatch):
    folder = shutil.copytree(tiny.marian(), tmp_path / "marian")

    loads = []
    monkeypatch.setattr(
        "backend.evaluation.shift.engines.load_translator", lambda *_: loads.append(1) or list
    )

    def translates_anew(**decoding):
        loads.clear()
        open_system(str(folder), FRENCH, Decoding(**decoding), tmp_path / "cache").translate(["Open."])
        return bool(loads)

    for decoding in ({}, {"beam": 2}, {"prefix": ">>fra<<"}, {"engine": "transformers"}):
        assert translates_anew(**decoding) and not translates_anew(**decoding)
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes())
    assert translates_anew()


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    """An M2M-100 that has learnt one thing: a word for each target language."""
    import torch
    from transformers import M2M100Config, M2M100ForConditionalGeneration, M2M100Tokenizer
    from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

    folder = tmp_path_factory.mktemp("m2m")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "ja", "oui"]
    words = write(folder / "vocab.json", json.dumps({piece: at for at, piece in enumerate(pieces)}))
    languages = [f"__{code}__" for code in FAIRSEQ_LANGUAGE_CODES["m2m100"]]
    tokenizer = M2M100Tokenizer(
        str(words), str(tiny.marian() / "source.spm"), additional_special_tokens=languages
    )
    tokenizer.save_pretrained(folder)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()}
    torch.manual_seed(1)
    config = M2M100Config(vocab_size=114, d_model=32, encoder_layerdrop=0, decoder_layerdrop=0, **sizes)
    model = M2M100ForConditionalGeneration(config).eval()
    labels = torch.tensor([[tokenizer.get_lang_id(code), word, 2] for code, word in (("de", 4), ("fr", 5))])
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(60):
        model(**tokenizer(["Yes."] * 2, return_tensors="pt"), labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("engine", ["ctranslate2", "transformers"])
def test_a_multilingual_model_is_told_the_target_language(engine, multilingual, tmp_path):
    def translate(pair):
        return open_system(multilingual, pair, Decoding(1, engine), tmp_path).translate(["Yes."])

    assert (translate(GERMAN), translate(FRENCH)) == (["ja"], ["oui"])
    with pytest.raises(UserError, match="does not know the language eo"):
        translate(Pair("en", "eo"))


def test_retouche_is_a_system_and_a_failure_is_not_cached(evaluate, refusal, tmp_path, monkeypatch):
    source = write_year(tmp_path, 2019, {"en": [("The house is wonderful.", "Das Haus ist wunderbar.")]})
    arguments = "--test-set", source, "--system", "retouche"
    with monkeypatch.context() as patch:
        patch.setenv("RETOUCHE_DEVICE", "nonsense")
        assert "'nonsense' cannot be used" in refusal(*arguments)
    assert evaluate(*arguments)["retouche", "all"]["chrf"] > 30


def test_a_model_folder_of_retouche_is_a_system(tmp_path):
    system = open_system(str(tiny.erratic_model()), FRENCH, Decoding(), tmp_path)
    assert (system.name, len(system.translate(["Open the valve.", ""]))) == ("erratic", 2)
    assert system.method.endswith("sequential, with no memory")


def test_what_is_no_system_for_the_pair_is_refused(refusal, tmp_path, monkeypatch):
    arguments = "--test-set", write_year(tmp_path, 2019), "--system"
    assert "no matches to copy" in refusal(*arguments, "copy")
    assert "no readable config.json" in refusal(*arguments, tmp_path)
    assert "For a file of translations, use --output" in refusal(*arguments, write(tmp_path / "a.txt", "Ja."))
    config = {
        "model_type": "t5",
        "task_specific_params": {"translation_en_to_ro": {"prefix": "to Romanian: "}},
    }
    write(tmp_path / "config.json", json.dumps(config))
    assert "translates en-ro, not en-de" in refusal(*arguments, tmp_path)
    write(tmp_path / "config.json", json.dumps({"model_type": "gpt2"}))
    assert "no translation (encoder-decoder) model" in refusal(*arguments, tmp_path)
    monkeypatch.setattr("backend.evaluation.shift.pretrained.find_spec", lambda _: None)
    assert "[shift]" in refusal(*arguments, tmp_path)
