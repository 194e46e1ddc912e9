"""The models' page: what serves each pair and each client's memories, and training."""

from collections.abc import Callable
from functools import partial

from markupsafe import Markup

from ui.answers import Done, Models, Served
from ui.client import Client
from ui.views.identity import identity
from ui.views.markup import badge, joined, lines, quiet, text
from ui.views.table import Column, button, clickable, table
from ui.views.training import trainings
from ui.views.widgets import caption, card, confirm, outcome, title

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


def describe(served: Served) -> Markup:
    if served.message:
        return quiet(text(served.message))
    if served.learnt_from:
        return text(f"Your own, trained on {' and '.join(served.learnt_from)}")
    kinds = {"adapter": "trained to repair", "gate": "a translator that copies from matches"}
    return text(f"{'Your own' if served.own else 'Shipped'}, {kinds.get(served.method or '')}")


def audience(served: Served, memories: list[str]) -> Markup:
    """`memories` are those of its pair."""
    if served.state == "retired":
        return quiet("Nobody")
    if served.memories:
        return text(f"Only work that uses {' and '.join(served.memories)}")
    return lines("The whole pair", quiet(text(", ".join(memories))) if memories else None)


def lacking() -> Markup:
    advice: str = "An administrator can add a model."
    if identity().admin:
        advice = Markup("On the server, the command <code>retouche models use</code> adds a model.")
    return joined(["Matches are shown as they are.", advice], " ")


def reset(served: Served) -> None:
    def act() -> str:
        # With no model to name, a folder is damaged, and it may be any of the pair's.
        Client().send(Done, "DELETE", "/models", {**served.languages, "untrained": bool(served.model)})
        return f"Your own model for {served.label} is set aside."

    others = "Models that were trained on memories stay." if served.model else "So are its trained models."
    consequence = (
        f"{served.label} will be served as it was when Retouche was installed, with no model if none is "
        f"shipped for it. Yours is set aside in the data folder, not deleted. {others}"
    )
    confirm("Go back to the shipped model?", consequence, "Go back", act)


def set_aside(served: Served) -> None:
    name = f"The model of {' and '.join(served.learnt_from)}"

    def act() -> str:
        Client().send(Done, "DELETE", "/models", {**served.languages, "memory": served.learnt_from})
        return f"{name} is set aside."

    consequence = f"{name} will serve nobody. It is kept in the data folder, not deleted."
    confirm("Set this model aside?", consequence, "Set aside", act)


def share(served: Served) -> None:
    """Gives it the whole pair, or takes that back."""
    names, whole_pair = " and ".join(served.learnt_from), bool(served.memories)
    whom = "the whole pair" if whole_pair else f"only work that uses {names}"

    def act() -> str:
        body = {**served.languages, "memories": served.learnt_from, "whole_pair": whole_pair}
        Client().send(Done, "PATCH", "/models", body=body)
        return f"The model of {names} now serves {whom}."

    if whole_pair:
        consequence = (
            f"It can repeat wording from {names} to anyone who translates {served.label}, in other clients' "
            "work too, and to keys that may not read those memories."
        )
        confirm("Let this model serve the whole pair?", consequence, "Serve the whole pair", act)
    else:
        consequence = f"It will serve only work that uses {names}. Other work gets the pair's usual model."
        confirm("Keep this model to its memories?", consequence, "Keep to its memories", act)


def actions(served: Served) -> dict[str, Callable[[Served], None]]:
    if not (identity().admin and served.own):
        return {}
    if not served.learnt_from:
        return {"Back to shipped": reset}
    if served.state == "retired":
        return {"Set aside": set_aside}
    return {"Share" if served.memories else "Stop sharing": share, "Set aside": set_aside}


def pairs(models: Models) -> None:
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
    rows += [
        [label, badge("No model", "warning"), lacking(), quiet(text(", ".join(memories))), ""]
        for label, memories in used.items()
        if label not in whole
    ]
    if ask := buttons.get(clickable(table(COLUMNS, rows), "models", identity().admin) or ""):
        ask()


title(
    "Models",
    "What repairs each language pair. A model that you train serves only work that uses its memories.",
)
outcome()
models = Client().get(Models, "/models")
with card("pairs"):
    pairs(models)
if identity().admin:
    trainings(models)
else:
    caption("Training and choosing models need an administrator's key.")
