from dataclasses import replace

import pytest
import torch

from backend.models.catalogue import SHIPPED
from nat_core.decoding import sequential
from nat_core.decoding.confidence import Outcome
from nat_core.decoding.draft import Delete, Fill, Open
from nat_core.decoding.job import Job
from nat_core.decoding.loop import decode
from nat_core.decoding.runtime import Runtime
from nat_core.decoding.variants import Rescorer, mend_words
from nat_core.loading import load_runtime
from nat_core.model.config import Calibration, Tuning
from nat_core.model.example import Example, Match, Symbol


def example(source, *match):
    return Example((source,), (Match((match[0],), (match[1],), 0.7),) if match else ())


EXAMPLES = [
    example("Open the file.", "Close the file.", "Fermer le fichier."),
    example(
        "The selected layer cannot be moved", "The selected image is empty", "L'image sélectionnée est vide"
    ),
    example("The weather is fine today."),
]


def run(runtime, examples, decoder, **changes):
    runtime = Runtime(runtime.engine, replace(runtime.config, **{"calibration": {}} | changes))
    jobs = [Job(example, runtime.vocabulary) for example in examples]
    return jobs, [*decode(runtime, jobs, decoder)]


@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_a_batch_gives_what_each_row_gives_alone(shipped, decoder):
    together, steps = run(shipped, EXAMPLES, decoder)
    alone = [run(shipped, [example], decoder)[0][0] for example in EXAMPLES]
    assert [job.text for job in together] == [job.text for job in alone]
    for row in range(len(EXAMPLES)):
        *edits, last = (step for index, step in steps if index == row)
        assert isinstance(last, Outcome)
        assert all(isinstance(step, Delete | Open | Fill) and step.round <= 10 for step in edits)


@pytest.fixture(scope="module")
def unrounded(shipped):
    """In int8, a cached pass and a whole one round differently, and can break a near tie differently."""
    return load_runtime(shipped.config, SHIPPED / "en-fr", torch.device("cpu"), tuned=False)


@pytest.mark.parametrize("example", EXAMPLES)
def test_with_no_bias_sequential_is_greedy_decoding(unrounded, example):
    encoder_output, ids = unrounded.encode([example]), []
    while (best := int(encoder_output.force_decode(0, [ids])[0][-1].argmax())) != unrounded.vocabulary.end:
        ids.append(best)
    (job,), _ = run(unrounded, [example], "sequential", tuning=Tuning())
    assert job.ids == ids


@pytest.mark.parametrize("word", ["dossier", "répertoire"])
def test_the_memorys_own_repair_tips_a_choice_of_words_but_forces_no_nonsense(shipped, word):
    def repair(recalled, **tuning):
        wanted = example("Delete the selected directory", "Delete the selected file", sentence("fichier"))
        config = replace(shipped.config, tuning=replace(shipped.config.tuning, **tuning), calibration={})
        job = Job(wanted, shipped.vocabulary)
        job.foresee = lambda: shipped.vocabulary.sentence((sentence(recalled),))
        list(decode(Runtime(shipped.engine, config), [job], "sequential"))
        return job.text.strip()

    sentence = "Supprimer le {} sélectionné".format
    assert repair(word, memory_bias=6.0) == sentence(word)
    assert repair("dossier", memory_bias=0.0) == repair("répertoire", memory_bias=0.0)
    # The memory leaves a stale word where it knows no better.
    assert repair("fichier", memory_bias=6.0) == repair("jardin") == repair(word, memory_bias=0.0)


def test_a_run_of_kept_tokens_is_checked_in_one_pass(shipped, monkeypatch):
    passes, decode_causal = [], shipped.engine.decode_causal
    monkeypatch.setattr(
        shipped.engine, "decode_causal", lambda *arguments: passes.append(1) or decode_causal(*arguments)
    )
    rest, suite = (
        " the file before you save the image to the disk",
        " le fichier avant d'enregistrer l'image sur le disque",
    )
    (job,), _ = run(shipped, [example("Open" + rest, "Close" + rest, "Fermer" + suite)], "sequential")
    assert job.text.endswith(suite)
    assert len(passes) < len(job.ids) / 2


@pytest.mark.parametrize(("shared", "expected"), [(True, 1), (False, 2)])
def test_the_heads_of_sequential_can_share_a_pass(shipped, monkeypatch, shared, expected):
    passes, decode_bidirectional = [], shipped.engine.decode_bidirectional
    monkeypatch.setattr(
        shipped.engine,
        "decode_bidirectional",
        lambda *arguments: passes.append(1) or decode_bidirectional(*arguments),
    )
    (job,), _ = run(shipped, EXAMPLES[:1], "sequential", tuning=Tuning(shared_pass=shared))
    assert (job.text[:5], len(passes)) == (" Ouvr", expected)


def test_int8_stays_near_float32(shipped):
    plain = load_runtime(shipped.config, SHIPPED / "en-fr", "cpu", tuned=False)
    for example, job in zip(EXAMPLES, run(plain, EXAMPLES, "sequential")[0], strict=True):
        own, expected = (
            torch.as_tensor(runtime.encode([example]).force_decode(0, [job.ids])[0])
            for runtime in (shipped, plain)
        )
        assert (expected.exp() * (expected - own)).sum(1).mean() < 0.03


def test_the_first_step_comes_before_any_word_is_decoded(shipped, monkeypatch):
    monkeypatch.setattr(shipped.engine, "decode_causal", None)
    _, step = next(decode(shipped, [Job(EXAMPLES[0], shipped.vocabulary)], "sequential"))
    assert isinstance(step, Delete)


HOPELESS = {"sequential": Calibration({}, {"bias": -3.0}, {}, threshold=0.5)}


def test_a_doubtful_repair_is_taken_back_by_steps(shipped):
    (job,), steps = run(shipped, EXAMPLES[:1], "sequential", calibration=HOPELESS)
    outcome = steps[-1][1]
    assert (job.text, outcome.stop) == (" Fermer le fichier.", "low_confidence")
    assert outcome.withdrawn[0].start == 0
    assert isinstance(steps[-2][1], Fill)


def test_a_doubtful_repair_stands_if_the_raw_match_lacks_a_code(shipped):
    with_code = replace(EXAMPLES[0], source=("Open the file ", Symbol("code", 0, "%s"), "."))
    (job,), steps = run(shipped, [with_code], "sequential", calibration=HOPELESS)
    assert "%s" in job.text
    assert steps[-1][1].doubtful


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_cuda_agrees_with_the_cpu(shipped, decoder):
    on_gpu = load_runtime(shipped.config, SHIPPED / "en-fr", torch.device("cuda"))
    assert run(on_gpu, EXAMPLES[:1], decoder)[0][0].text == run(shipped, EXAMPLES[:1], decoder)[0][0].text


def test_a_placeholder_keeps_its_neighbours_where_no_one_looks_for_false_ones(shipped):
    def quoted(words):
        return (f"{words} '", Symbol("code", 0, "%s"), "'")

    match = Match(quoted("cannot open"), quoted("impossible d'ouvrir"), 0.8)
    (job,), _ = run(shipped, [Example(quoted("cannot read"), (match,))], "sequential")
    assert job.text.endswith(" '%s'")


def test_a_code_is_placed_in_a_long_segment_by_reading_it_little_more_than_once(shipped, monkeypatch):
    code = Symbol("code", 0, "%s")
    long = Example(("The file ", code, " is empty." + " The image cannot be saved." * 10), ())
    read, causal = [], shipped.engine.decode_causal
    monkeypatch.setattr(
        shipped.engine, "decode_causal", lambda runs, *rest: read.extend(runs[0]) or causal(runs, *rest)
    )
    job = Job(long, shipped.vocabulary)
    draft = "Le fichier est vide." + " L'image ne peut pas être enregistrée." * 10
    job.draft.rewrite(shipped.vocabulary.sentence((draft,)))
    Rescorer(shipped.encode([long]), 0, job).place_symbol(code)
    assert job.text.startswith(" Le fichier %s est vide.")
    assert len(job.ids) < len(read) < 2 * len(job.ids)


@pytest.mark.parametrize(
    ("source", "written", "left"),
    [
        (
            "Add the notes of the page.",
            "Ajouter les notes les notes de la page.",
            "Ajouter les notes de la page.",
        ),
        ("Name of the file", "Nom nom du du du fichier", "Nom du fichier"),
        ("The mean of a sample", "La moyenne d'un d'un échantillon", "La moyenne d'un échantillon"),
        (
            "You are in the folder.",
            "Vous vous trouvez dans le dossier.",
            "Vous vous trouvez dans le dossier.",
        ),
    ],
)
def test_a_doubled_phrase_is_dropped_unless_it_reads_better(shipped, source, written, left):
    job = Job(example(source), shipped.vocabulary)
    job.draft.rewrite(shipped.vocabulary.sentence((written,)))
    Rescorer(shipped.encode([job.example]), 0, job).drop_doubles()
    assert job.text.strip() == left


def test_a_double_stays_if_the_match_has_it_or_the_translator_typed_it(shipped):
    doubled = "Ouvrir le le fichier"
    matched = Job(example("Open the file", "Open a file", doubled), shipped.vocabulary)
    typed = Job(example("Open the file"), shipped.vocabulary)
    typed.draft.type(shipped.vocabulary.sentence((doubled,)))
    for job in (matched, typed):
        Rescorer(shipped.encode([job.example]), 0, job).drop_doubles()
        assert job.text.strip() == doubled


def test_a_new_word_that_is_cut_short_is_finished(shipped):
    cut = example("Save the image", "Close the image", "Fermer l'image")
    job = Job(cut, shipped.vocabulary)
    first, *_ = whole = shipped.vocabulary.sentence(("Enregistrer",))
    rest = shipped.vocabulary.sentence(("l'image",))
    assert len(whole) > 1
    job.draft.rewrite([first, *rest])
    [*mend_words(shipped.encode([cut]), {0: job})]
    assert job.text == " Enregistrer l'image"


@pytest.mark.parametrize("written", ["Enregistrer l'image l'image", "Enregistrer l'image.."])
def test_what_parallel_wrote_twice_is_dropped_unless_it_is_locked(shipped, written):
    doubled = example("Save the image", "Close the image", "Fermer l'image")
    free, locked = jobs = [Job(doubled, shipped.vocabulary) for _ in range(2)]
    for job in jobs:
        job.draft.splice(0, len(job.ids), shipped.vocabulary.sentence((written,)))
    for cell in locked.draft.cells:
        cell.locked = True
    [*mend_words(shipped.encode([doubled] * 2), dict(enumerate(jobs)))]
    assert (free.text, locked.text) == (" Enregistrer l'image", f" {written}")


def test_typing_what_was_suggested_takes_one_causal_pass(shipped, monkeypatch):
    runtime, passes, causal = Runtime(shipped.engine, shipped.config), [], shipped.engine.decode_causal
    monkeypatch.setattr(shipped.engine, "decode_causal", lambda *given: passes.append(1) or causal(*given))

    def suggest(typed=""):
        job = Job(example("The printer is out of paper today."), runtime.vocabulary)
        job.constrain((typed,) if typed else ())
        passes.clear()
        list(decode(runtime, [job], "sequential"))
        return job.text.strip(), len(passes)

    text, first = suggest()
    assert first > 3
    assert suggest(text.split()[0] + " ") == (text, 1)
    assert suggest("Aujourd'hui, ")[0].startswith("Aujourd'hui, ")


@pytest.mark.parametrize("is_right", [True, False])
def test_a_foreseen_target_saves_passes_if_it_is_right_and_never_changes_the_words(unrounded, is_right):
    def suggest(foreseen=()):
        job = Job(EXAMPLES[2], unrounded.vocabulary)
        job.foresee = lambda: unrounded.vocabulary.sentence(foreseen)
        encoder_output = unrounded.encode([job.example])
        encoder_output.written.clear()
        passes = [*sequential.decode(encoder_output, {0: job}, Tuning(), has_heads=False)]
        return job.text, len(passes)

    text, unaided = suggest()
    again, passes = suggest((text.strip() if is_right else "Le chat dort sur le toit.",))
    assert (again, passes < unaided - 1) == (text, is_right)
