"""The models' page: what serves each pair, and training."""

from markupsafe import Markup

from ui.answers import Done, Models, Pair, Served
from ui.client import Client
from ui.views.identity import identity
from ui.views.markup import badge, joined, lines, quiet, text
from ui.views.table import button, clickable, table
from ui.views.training import trainings
from ui.views.widgets import caption, card, confirm, outcome, title

STATES = {
    "ready": badge("Ready", "good"),
    "loading": badge("Loading", "close"),
    "idle": badge("Loads when needed"),
    "unavailable": badge("Unavailable", "error"),
}


def describe(served: Served) -> Markup:
    if served.message:
        return lines(served.model, quiet(text(served.message)))
    kinds = {"adapter": "trained to repair", "gate": "a translator that copies from matches"}
    about = f"{'Your own' if served.own else 'Shipped'}, {kinds.get(served.method or '')}"
    return joined([served.model or "", quiet(about)], " &ensp;")


def lacking(pair: Pair) -> Markup:
    command = f"retouche models use --from {pair.source_language} --to {pair.target_language}"
    return Markup("Matches are shown as they are. To add a model, run <code>{}</code>").format(command)


def reset(served: Served) -> str:
    Client().send(Done, "DELETE", "/models", served.languages)
    return f"Your own model for {served.label} is set aside."


def pairs(models: Models) -> None:
    used = {pair.label: text(", ".join(pair.memories)) for pair in models.used}
    served = {one.label: one for one in models.models}
    rows = [
        [
            label,
            STATES.get(one.state, one.state),
            describe(one),
            used.get(label, quiet("None")),
            button("Back to shipped", label) if one.own else "",
        ]
        for label, one in served.items()
    ]
    rows += [
        [pair.label, badge("No model", "warning"), lacking(pair), used[pair.label], ""]
        for pair in models.used
        if pair.label not in served
    ]
    html = table(
        {"Pair": "narrow", "State": "narrow", "Model": "wide", "Your memories": "narrow", "": "actions"}, rows
    )
    if chosen := served.get(clickable(html, "models", identity().admin) or ""):
        consequence = (
            f"{chosen.label} will be served as it was when Retouche was installed, with no model if none is "
            "shipped for it. Yours is set aside in the data folder, not deleted."
        )
        confirm("Go back to the shipped model?", consequence, "Go back", lambda: reset(chosen))


title("Models", "What repairs each language pair. A pair with no model works as a plain memory.")
outcome()
models = Client().get(Models, "/models")
with card("pairs"):
    pairs(models)
if identity().admin:
    trainings(models)
else:
    caption("Training and choosing models need an administrator's key.")
