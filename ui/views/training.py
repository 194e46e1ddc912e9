"""Training on the models' page: starting a job, watching it, and judging and promoting its model."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from ui.answers import Done, Models, Training, Trainings, Verdict
from ui.client import BackendError, Client
from ui.views import charts
from ui.views.markup import badge, counted, local_time, quiet, text
from ui.views.table import button, clickable, table
from ui.views.widgets import (
    caption,
    card,
    confirm,
    done,
    empty,
    figures,
    heading,
    notice,
    refusals,
    row,
)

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


def trainings(models: Models) -> None:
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
def _start(models: Models) -> None:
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


def _controls(job: Training, models: Models, busy: bool) -> None:
    def act(action: str) -> str:
        Client().send(Done, "POST", f"/trainings/{job.id}/{action}")
        whom = f"{job.label} work that uses {' and '.join(job.memories)}"
        return f"The model from training {job.id} now serves {whom}." if action == "promote" else ""

    def discard() -> str:
        Client().send(Done, "DELETE", f"/trainings/{job.id}")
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


def _verdict(verdict: Verdict) -> None:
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
