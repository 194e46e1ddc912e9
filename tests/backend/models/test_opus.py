"""Adding a pair's OPUS-MT model: its name, its target token, its punctuation, and why it did not come."""

import json
import shutil

import pytest
from huggingface_hub import constants

from backend.cli.main import main
from backend.errors import UserError
from backend.models.loading import Models
from backend.models.opus import listed_model, target_token
from backend.repair.masking import Masking
from backend.settings import Settings
from nat_core.decoding.typography import Typography
from nat_core.model.backbone import marian
from nat_core.model.encoding import Formatter
from nat_core.model.example import symbols
from nat_core.model.vocabulary import Token, Vocabulary
from tests import tiny
from tests.backend.api import open_api
from tests.mock_hub import mock_hub
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

EN_PT, EN_ES = "Helsinki-NLP/opus-mt-tc-big-en-pt", "Helsinki-NLP/opus-mt-en-es"
ADD_SPANISH = ["models", "add", "--from=en", "--to=es"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with mock_hub() as hub:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("RETOUCHE_ENGINE", "torch")
        yield hub


@pytest.fixture
def portuguese(tmp_path):
    """A tiny Marian model, two of whose pieces have given their places to target tokens."""
    folder = shutil.copytree(tiny.marian(), tmp_path / "portuguese")
    ids = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))
    ids[">>por<<"], ids[">>pob<<"] = ids.pop("«"), ids.pop("»")
    (folder / "vocab.json").write_text(json.dumps(ids), encoding="utf-8")
    return folder, ids


def real_vocabulary(shared, pair):
    folder = shared / "marian" / pair
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    return Vocabulary(marian.subwords(folder, config, config["vocab_size"]))


@pytest.mark.parametrize(
    ("source", "target", "name"),
    [
        ("en-GB", "es-MX", "opus-mt-en-es"),
        ("en", "pt-BR", "opus-mt-tc-big-en-pt"),
        ("pt-PT", "en", "opus-mt-ROMANCE-en"),
        ("en", "ja", "opus-tatoeba-en-ja"),
        ("en", "pl", "opus-mt-en-zlw"),
        ("en", "tr", "opus-mt-tc-big-en-tr"),
        ("en", "zh-TW", "opus-mt-en-zh"),
        ("zh-Hant", "en", "opus-mt-zh-en"),
        ("en", "no", "opus-mt-tc-big-en-gmq"),
        ("iw", "en", "opus-mt-tc-big-he-en"),
        ("fr", "es", "opus-mt-fr-es"),
        ("fr", "it", "opus-mt-tc-big-itc-itc"),
        ("en", "ko", None),
        ("pt-BR", "pt-PT", None),
    ],
)
def test_a_pair_has_its_model(source, target, name):
    assert listed_model(Pair.of(source, target)) == (name and f"Helsinki-NLP/{name}")


@pytest.mark.parametrize(
    ("pair", "codes", "chosen"),
    [
        ("en zh-CN", "cmn cmn_Hans cmn_Hant yue_Hant", "cmn_Hans"),
        ("en zh-TW", "cmn cmn_Hans cmn_Hant yue_Hant", "cmn_Hant"),
        ("en ar-EG", "arb ara arz ara_Latn", "ara"),
        ("en pl", "ces csb_Latn dsb pol", "pol"),
        ("en pt-PT", "pob por", "por"),
        ("en pt-BR", "pob por", "pob"),
        ("en pt-BR", "es fr pt pt_BR pt_PT", "pt_BR"),
        ("en fr-BE", "es fr fr_CA", "fr"),
        ("en sr-Latn-RS", "hrv srp_Cyrl srp_Latn", "srp_Latn"),
        ("en bg", "bul bul_Latn", "bul"),
        ("it ro", "ita mol ron spa", "ron"),
        ("zh en", "eng zho", ""),
        ("en es", "", ""),
    ],
)
def test_a_model_with_several_targets_is_told_which(pair, codes, chosen):
    tokens = [f">>{code}<<" for code in codes.split()]
    assert target_token(Pair.of(*pair.split()), "folder", tokens) == (chosen and f">>{chosen}<<")


def test_a_model_that_lacks_the_target_is_refused():
    with pytest.raises(UserError, match=r"does not translate into ru\. It has ces, pol"):
        target_token(Pair("en", "ru"), "opus-mt-en-zlw", [">>pol<<", ">>ces<<"])


def test_the_route_adds_a_model_whose_encoder_gets_each_varietys_token(hub, portuguese, monkeypatch):
    hub.models[EN_PT], ids = portuguese
    firsts, encoding = [], Formatter.encoding

    def watched(*arguments):
        firsts.append((made := encoding(*arguments)).ids[0])
        return made

    monkeypatch.setattr(Formatter, "encoding", watched)
    with open_api() as api:
        api("POST", "/memories", {"name": "m", "from": "en", "to": "pt-BR"})
        assert [pair["opus_mt"] for pair in api("GET", "/models")["used"]] == [EN_PT]
        assert not hub.asked
        added = api("POST", "/models", {"from": "en", "to": "pt-BR"})
        assert added == {"from": "en", "to": "pt", "model": "en-pt/opus-mt-tc-big-en-pt+gate"}
        for target, token in (("pt-BR", ">>pob<<"), ("pt-PT", ">>por<<")):
            firsts.clear()
            asked = {"source": "Open the door", "from": "en", "to": target, "memories": ["m"]}
            assert ">>" not in api("POST", "/suggest", asked)["target"]
            assert firsts == [ids[token]]


def test_a_folder_gets_its_token_too_and_keeps_it_for_training(hub, portuguese):
    assert main(["models", "add", "--from=en", "--to=pt", f"--backbone={portuguese[0]}"]) == 0
    assert Models(Settings.from_environment()).catalogue.find(Pair("en", "pt")).config.task == ">>por<<"
    assert not hub.asked


def test_the_route_asks_the_hub_for_no_name_that_the_table_lacks(hub):
    with open_api() as api:
        refused = api.send("POST", "/models", {"from": "en", "to": "ko"})
    assert (refused.status_code, refused.json["error"]["code"], hub.asked) == (404, "unknown_model", set())


@pytest.mark.parametrize(
    ("answer", "said"),
    [(None, "no such model"), (404, "no such model"), (403, "refused it, with status 403")],
)
def test_a_hub_that_answers_is_not_called_offline(hub, capsys, answer, said):
    hub.models[EN_ES] = answer
    assert main(ADD_SPANISH) == 2
    message = capsys.readouterr().err
    assert said in message
    assert "offline" not in message
    assert Models(Settings.from_environment()).catalogue.find(Pair("en", "es")) is None


def test_a_hub_that_does_not_answer_is_not_said_to_lack_the_model(hub, capsys, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)  # The hub's client waits between its attempts.
    hub.shutdown()
    hub.server_close()
    assert main(ADD_SPANISH) == 2
    message = capsys.readouterr().err
    assert "offline" in message
    assert "no such model" not in message


def test_a_model_with_no_weights_is_said_to_lack_them(hub, portuguese, capsys):
    hub.models[EN_PT] = portuguese[0]
    (portuguese[0] / "model.safetensors").unlink()
    assert main(["models", "add", "--from=en", "--to=pt"]) == 2
    assert "has no model.safetensors or pytorch_model.bin" in capsys.readouterr().err


def test_a_real_tokenizer_gives_the_ids_that_transformers_does(shared):
    from transformers import MarianTokenizer

    for pair, task, text in (
        ("en-pt", ">>pob<<", "Close the valve, then wait."),
        ("zh-en", "", "你好，请关闭阀门（左边）。真的吗？是：快；走！"),
    ):
        vocabulary, files = (
            real_vocabulary(shared, pair),
            (shared / "marian" / pair / f for f in marian.FILES),
        )
        masked = Masking(Segment((text,)), [], Pair.of(*pair.split("-")), vocabulary.covers).example.source
        assert not [*symbols(masked)]
        expected = MarianTokenizer(*map(str, files))(f"{task} {text}".strip())["input_ids"]
        assert Formatter(vocabulary, task).encoding(masked, None).ids == expected
        assert "".join(token.text for token in vocabulary.encode(masked)) == text
        assert not {*vocabulary.languages.values()} & {*vocabulary.pieces}


@pytest.mark.parametrize(
    ("match", "previous", "written", "expected"),
    [
        ("", "门", ",", "，"),
        ("", "", "吗?", "吗？"),
        ("", "door", ",", ","),
        ("", "문", ",", ","),
        ("打开（左）门", "PDF", "(", "（"),
        ("打开门,然后", "门", ",", ","),
    ],
)
def test_a_sign_that_the_model_writes_has_the_width_of_its_text(match, previous, written, expected):
    typography = Typography([[Token(0, character) for character in match]], " ", "", lambda _: False)
    assert typography.set(Token(0, previous), Token(1, written)).text == expected
