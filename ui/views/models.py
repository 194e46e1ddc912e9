"""The models' page: what serves each pair and each client's memories, and training."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st
from markupsafe import Markup

from backend.schemas import AddedModel, ModelList, ModelStatus, Training, Trainings, TrainingVerdict, UsedPair
from ui.client import BackendError, Client
from ui.views import charts
from ui.views.identity import identity
from ui.views.table import Column, button, clickable, table
from ui.views.widgets import (
    Task,
    badge,
    caption,
    card,
    confirm,
    counted,
    done,
    empty,
    figures,
    heading,
    joined,
    lines,
    local_time,
    notice,
    outcome,
    quiet,
    refusals,
    row,
    text,
    title,
)

# Training: starting a job, watching it, and judging and promoting its model.


_REFRESH_SECONDS = 2
_STATES = {
    "running": badge("Running", "close"),
    "stopping": badge("Stopping", "close"),
    "stopped": badge("Stopped"),
    "interrupted": badge("Interrupted", "warning"),
    "failed": badge("Failed", "error"),
    "finished": badge("Finished", "good"),
    "retired": badge("Retired", "warning"),
}


def trainings(models: ModelList) -> None:
    jobs = Client().get(Trainings, "/trainings").trainings
    alive = next((job for job in jobs if job.alive), None)
    with card("training"):
        if jobs:
            asked = next((job for job in jobs if str(job.id) == st.query_params.get("training")), None)
            shown = asked or alive or jobs[0]
            _controls(shown, models, busy=alive is not None)
            if shown.alive:
                _watch(shown)
            else:
                _ended(shown)
        else:
            empty(
                "Teach the model your wording",
                "Training runs in the background on this computer, on memories of about 240 units or more. "
                "Nothing changes until you promote its model.",
            )
            with st.container(horizontal_alignment="center"):
                starting = st.button("New training", type="primary")
            if starting:
                _start(models)
    if len(jobs) > 1:
        with card("trainings"):
            _list(jobs)


@st.dialog("New training")
def _start(models: ModelList) -> None:
    served = {one.label for one in models.models if one.state != "retired"}
    pairs = {pair.label: pair for pair in models.used if pair.label in served}
    if not pairs:
        caption("None of your memories is in a pair that has a model. Import one under Memories.")
        return
    pair = pairs[st.selectbox("Language pair", pairs)]
    memories = st.multiselect("Memories", pair.memories, placeholder="Choose one or more")
    steps = st.number_input("Steps", 1, 100_000, None, placeholder="about two passes, and 2,500 at most")
    caption(
        "A step takes a few seconds on a CPU. The model will serve only work that uses all these memories."
    )
    if st.button("Start", type="primary", disabled=not memories):
        with refusals(), st.spinner("Starting…"):
            body = {**pair.languages, "memories": memories, "steps": steps}
            st.query_params["training"] = str(Client().send(Training, "POST", "/trainings", body=body).id)
            st.rerun()


def _controls(job: Training, models: ModelList, busy: bool) -> None:
    def act(action: str) -> str:
        Client().call("POST", f"/trainings/{job.id}/{action}")
        whom = f"{job.label} work that uses {' and '.join(job.memories)}"
        return f"The model from training {job.id} now serves {whom}." if action == "promote" else ""

    def discard() -> str:
        Client().call("DELETE", f"/trainings/{job.id}")
        return f"Training {job.id} is discarded."

    verdict = job.verdict
    sure = verdict is not None and verdict.better and verdict.rival_in_use
    with row():
        about = quiet(text(f"{job.label} on {', '.join(job.memories)}"))
        heading(f"Training {job.id}", _STATES[job.state], about)
        if job.alive:
            action = st.button("Stop", disabled=job.state == "stopping") and "stop"
        elif verdict:
            action = (
                not verdict.promoted
                and st.button("Promote", type="primary" if sure else "secondary")
                and "promote"
            )
        else:
            action = (
                job.state != "retired" and st.button("Resume", type="primary", disabled=busy) and "resume"
            )
        discarding = not job.alive and st.button("Discard")
        starting = st.button("New training", disabled=busy)
    with st.container(key="refusal"), refusals():
        if action and (action != "promote" or sure):
            done(act(action))
    if action == "promote" and not sure:
        doubt = "It has not been shown to be better than the model in use. You can set it aside later."
        confirm("Promote this model anyway?", doubt, "Promote anyway", lambda: act("promote"))
    if discarding:
        loss = "Its curves, its checkpoint and its model are deleted. The model in use does not change."
        confirm("Discard this training?", loss, "Discard for good", discard)
    if starting:
        _start(models)


@st.fragment(run_every=_REFRESH_SECONDS)
def _watch(shown: Training) -> None:
    job = None
    with suppress(BackendError):
        job = Client().get(Training, f"/trainings/{shown.id}")
    if job is None or job.state != shown.state:
        st.rerun()
    place = f"Step {job.step:,} of {job.steps:,}" if job.steps else "Preparing"
    if job.steps and 0 < job.step < job.steps:
        minutes = 1 + int((job.steps - job.step) * job.seconds / job.step / 60)
        place += f", with about {counted(minutes, 'minute')} of steps to go"
    st.progress(min(1.0, job.step / job.steps) if job.steps else 0.0, place)
    caption(f"{job.activity}… You can close this page: the training goes on.")
    _curves(job)


def _ended(job: Training) -> None:
    if job.verdict:
        _verdict(job.verdict)
    elif job.state == "retired":
        notice(job.error, "warning")
    elif job.state == "failed":
        notice(f"{job.error} Mend that and resume it, or discard it.", "error")
    elif job.state == "interrupted":
        cause = "The trainer was killed, or ran out of memory. Resume goes on from its checkpoint."
        notice(cause, "warning")
    else:
        notice(f"Stopped after {counted(job.step, 'step')}. Resume goes on from there.", "plain")
    _curves(job)


def _verdict(verdict: TrainingVerdict) -> None:
    rival = "the model in use" if verdict.rival_in_use else "the model that was in use"
    units = counted(verdict.units, "held-out unit")
    if verdict.better:
        finding = f"The new model is better than {rival}, in both BLEU and chrF on the same {units}."
    else:
        finding = f"The new model is not better than {rival}. It must win in both BLEU and chrF, on {units}."
    if verdict.promoted:
        advice = "It is in use now."
    elif not verdict.rival_in_use:
        advice = "Another model has been put in use since, and has not been compared with it."
    else:
        advice = "Promote it to use it." if verdict.better else "Keep the one that you have."
    notice(f"{finding} {advice}", "good" if verdict.better else "warning")
    models = {
        "The new model": verdict.new,
        f"{rival.capitalize()}: {verdict.rival_name}": verdict.rival,
        "The raw match": verdict.raw_match,
    }
    figures({name: f"BLEU {one.bleu:.1f} · chrF {one.chrf:.1f}" for name, one in models.items()})


def _curves(job: Training) -> None:
    if not job.steps or not (job.loss or job.bleu):
        return
    left, right = st.columns(2)
    with left:
        if job.loss:
            charts.curves(
                "Training loss", {"Loss": {point.step: point.value for point in job.loss}}, job.steps
            )
        else:
            caption("The loss is drawn from the first step.")
    with right:
        if job.raw_bleu is None:
            caption("No held-out unit has a match, so there is no BLEU curve.")
        else:
            model = {point.step: point.value for point in job.bleu}
            series = {"The model": model, "The raw match": dict.fromkeys((0, job.steps), job.raw_bleu)}
            charts.curves("BLEU on held-out units that have a match", series, job.steps)


def _list(jobs: Sequence[Training]) -> None:
    rows = (
        [
            f"Training {job.id}",
            badge("In use", "good") if job.verdict and job.verdict.promoted else _STATES[job.state],
            job.label,
            text(", ".join(job.memories)),
            quiet(local_time(job.started)),
            button("Show", job.id),
        ]
        for job in jobs
    )
    html = table(
        {
            "All trainings": "narrow",
            "State": "narrow",
            "Pair": "narrow",
            "Memories": "wide",
            "Started": "narrow",
            "": "actions",
        },
        rows,
    )
    if pressed := clickable(html, "trainings"):
        st.query_params["training"] = pressed
        st.rerun()


# The table of models.


STATES = {
    "ready": badge("Ready", "good"),
    "loading": badge("Loading", "close"),
    "idle": badge("Loads when needed"),
    "unavailable": badge("Unavailable", "error"),
    "retired": badge("Retired", "warning"),
}
COLUMNS: dict[str, Column] = {
    "Pair": "narrow",
    "State": "narrow",
    "Model": "wide",
    "Serves": "wide",
    "": "actions",
}


def describe(status: ModelStatus) -> Markup:
    if status.message:
        return quiet(text(status.message))
    if status.learnt_from:
        return text(f"Your own, trained on {' and '.join(status.learnt_from)}")
    kinds = {"adapter": "trained to repair", "gate": "a translator that copies from matches"}
    return text(f"{'Your own' if status.own else 'Shipped'}, {kinds.get(status.method or '')}")


def audience(status: ModelStatus, memories: list[str]) -> Markup:
    """Whom the model serves. `memories` are those of its pair."""
    if status.state == "retired":
        return quiet("Nobody")
    if status.memories:
        return text(f"Only work that uses {' and '.join(status.memories)}")
    return lines("The whole pair", quiet(text(", ".join(memories))) if memories else None)


def lacking(pair: UsedPair) -> Markup:
    if not pair.opus_mt:
        offer = "Retouche knows of no OPUS-MT model for this pair."
    elif identity().admin:
        offer = (
            f"Add model downloads {pair.opus_mt} from huggingface.co, 150 MB to 1 GB. It also translates "
            "text that has no match. None of your text is sent."
        )
    else:
        offer = "An administrator can add a model, which also translates text that has no match."
    return lines("Matches are repaired from your memories.", quiet(offer))


def add(pair: UsedPair) -> None:
    client = Client()
    work = partial(client.follow, AddedModel, "/models", {}, pair.languages)
    st.session_state["adding"] = Task(f"Adding the model for {pair.label}", work, measured=False)
    st.rerun()


def adding() -> bool:
    """Shows how the adding of a model goes, or how it ended. Returns whether it is still going."""
    task: Task[AddedModel] | None = st.session_state.get("adding")
    with st.container():
        if task and not task.finished:
            task.show_progress()
            return True
        if task:
            del st.session_state["adding"]
            with refusals():
                notice(f"{task.result().label} is now served by {task.result().model}.", "good")
    return False


def reset(status: ModelStatus) -> None:
    def act() -> str:
        # With no model to name, a folder is damaged, and it may be any of the pair's.
        Client().call("DELETE", "/models", {**status.languages, "untrained": bool(status.model)})
        return f"Your own model for {status.label} is set aside."

    others = "Models that were trained on memories stay." if status.model else "So are its trained models."
    consequence = (
        f"{status.label} will be served as it was when Retouche was installed, with no model if none is "
        f"shipped for it. Yours is set aside in the data folder, not deleted. {others}"
    )
    confirm("Go back to the shipped model?", consequence, "Go back", act)


def set_aside(status: ModelStatus) -> None:
    name = f"The model of {' and '.join(status.learnt_from)}"

    def act() -> str:
        Client().call("DELETE", "/models", {**status.languages, "memory": status.learnt_from})
        return f"{name} is set aside."

    consequence = f"{name} will serve nobody. It is kept in the data folder, not deleted."
    confirm("Set this model aside?", consequence, "Set aside", act)


def share(status: ModelStatus) -> None:
    """Gives it the whole pair, or takes that back."""
    names, whole_pair = " and ".join(status.learnt_from), bool(status.memories)
    whom = "the whole pair" if whole_pair else f"only work that uses {names}"

    def act() -> str:
        body = {**status.languages, "memories": status.learnt_from, "whole_pair": whole_pair}
        Client().call("PATCH", "/models", body=body)
        return f"The model of {names} now serves {whom}."

    if whole_pair:
        consequence = (
            f"It can repeat wording from {names} to anyone who translates {status.label}, in other clients' "
            "work too, and to keys that may not read those memories."
        )
        confirm("Let this model serve the whole pair?", consequence, "Serve the whole pair", act)
    else:
        consequence = f"It will serve only work that uses {names}. Other work gets the pair's usual model."
        confirm("Keep this model to its memories?", consequence, "Keep to its memories", act)


def actions(status: ModelStatus) -> dict[str, Callable[[ModelStatus], None]]:
    if not (identity().admin and status.own):
        return {}
    if not status.learnt_from:
        return {"Back to shipped": reset}
    if status.state == "retired":
        return {"Set aside": set_aside}
    return {"Share" if status.memories else "Stop sharing": share, "Set aside": set_aside}


def pairs(models: ModelList, may_add: bool) -> None:
    used = {pair.label: pair.memories for pair in models.used}
    labels = [*dict.fromkeys(one.label for one in models.models)]
    rows, buttons = [], dict[str, Callable[[], None]]()
    for one in sorted(models.models, key=lambda one: labels.index(one.label)):
        # By what it is and not by its row, which may be another model's by the time that it is pressed.
        offered = {
            (verb, ascii((verb, one.label, one.learnt_from))): act for verb, act in actions(one).items()
        }
        buttons |= {value: partial(act, one) for (_, value), act in offered.items()}
        state, controls = STATES.get(one.state, one.state), joined((button(*each) for each in offered), " ")
        rows.append([one.label, state, describe(one), audience(one, used.get(one.label, [])), controls])
    whole = {one.label for one in models.models if not one.memories}
    for pair in (pair for pair in models.used if pair.label not in whole):
        value = ascii(("Add model", pair.label))
        buttons[value] = partial(add, pair)
        controls = button("Add model", value) if may_add and pair.opus_mt else Markup()
        rows.append(
            [pair.label, badge("No model"), lacking(pair), quiet(text(", ".join(pair.memories))), controls]
        )
    if ask := buttons.get(clickable(table(COLUMNS, rows), "models", identity().admin) or ""):
        ask()


title(
    "Models",
    "What repairs each language pair. A model that you train serves only work that uses its memories.",
)
outcome()
busy = adding()
models = Client().get(ModelList, "/models")
with card("pairs"):
    pairs(models, may_add=identity().admin and not busy)
if identity().admin:
    trainings(models)
else:
    caption("Training and choosing models need an administrator's key.")
