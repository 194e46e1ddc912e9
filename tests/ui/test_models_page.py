"""Choosing whom a trained model serves, on the Models page."""

from playwright.sync_api import expect

from backend.models.catalogue import T5_SMALL, Catalogue, write_gate
from backend.models.scopes import Scope, identify
from backend.settings import Settings
from tests.ui.workbench import HOSTILE, Workbench
from tm_store.text.languages import Pair


def test_a_trained_model_is_shared_kept_to_its_memory_and_set_aside(page, product, tmp_path):
    bench, pair, name = Workbench(page, product.url), Pair("en", "ro"), f"Trained {HOSTILE}"
    bench.confirm(name, "Stop.", "Oprire.", to="ro")
    catalogue = Catalogue(Settings(product.home, f"sqlite:///{product.home / 'retouche.db'}"))
    scope = Scope(identify([name], catalogue.existing()))
    catalogue.install(pair, write_gate(tmp_path, pair, T5_SMALL), scope)
    bench.visit("Models")
    row = bench.row("trained on")
    expect(row).to_contain_text(f"Only work that uses {name}")
    bench.shows_as_text(row)

    bench.press("Share")
    expect(bench.dialog).to_contain_text("keys that may not read")
    bench.press("Serve the whole pair")
    expect(row).to_contain_text("The whole pair")
    assert catalogue.find(pair).own

    bench.press("Stop sharing")
    bench.press("Keep to its memories")
    expect(row).to_contain_text("Only work that uses")
    assert not catalogue.find(pair).own

    bench.press("Set aside")
    bench.press("Set aside", bench.dialog)
    expect(row).to_have_count(0)
    assert not catalogue.find(pair, [name]).own
    bench.api("DELETE", "/memories", params={"name": name})
