"""What the editor costs the browser's main thread, in a short document and in a long one.

    python -m benchmarks.editor [--segments 100 10000]

The figures are Chromium's CPU time on that thread, so other work on the machine hardly moves them. A frame at
60 Hz lasts 16.7 ms. The pair has no model, which leaves the editor's own work.
"""

import argparse
import random
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import expect

from backend import demo
from tests.processes import RETOUCHE, running
from tests.ui.chromium import LAPTOP, chromium
from tests.ui.editor_page import Backend, EditorPage

REPEATS = 40
PAINTED = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"


def rows(count: int) -> list[dict[str, str]]:
    """Of one to four sentences, so that their heights vary."""
    chance, sentences = random.Random(0), [segment.text for segment in demo.document()]
    sources = (f"{at}. " + " ".join(chance.sample(sentences, chance.randint(1, 4))) for at in range(count))
    return [{"source": source, "target": source} for source in sources]


def measure(editor: EditorPage, count: int) -> None:
    page = editor.page
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent_ms() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    def report(name: str, action: Callable[[], object], repeats: int = REPEATS) -> None:
        costs = []
        for _ in range(repeats):
            before = spent_ms()
            action()
            page.evaluate(PAINTED)
            costs.append(spent_ms() - before)
        print(
            f"{count:>7,}  {name:<24} median {statistics.median(costs):6.1f} ms, worst {max(costs):6.1f} ms"
        )

    def scroll(pixels: int) -> Callable[[], object]:
        return lambda: page.evaluate("by => document.querySelector('.scroller').scrollBy(0, by)", pixels)

    def find() -> None:
        page.get_by_label("Find", exact=True).fill("valve")
        expect(page.locator(".finder")).to_be_visible()

    report("open the document", lambda: editor.work_on(*rows(count), to="eo"), 1)
    report("scroll by 100 px", scroll(100))
    report("jump a fiftieth", scroll(page.evaluate("document.querySelector('.canvas').offsetHeight") // 50))
    editor.go_to(count // 2)
    report("next segment", lambda: editor.press("Alt+ArrowDown"))
    report("type a letter", lambda: editor.type("a"))
    print(f"{count:>7,}  rows that are elements   {editor.rows.count()}")
    report("find", find, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, nargs="+", default=[100, 10_000])
    start = (*RETOUCHE, "start", "--port", "0", "--no-browser")
    counts = parser.parse_args().segments
    with (
        tempfile.TemporaryDirectory() as home,
        running(*start, home=Path(home)) as product,
        chromium() as browser,
    ):
        editor = EditorPage(browser.new_page(viewport=LAPTOP), product.url)
        for count in counts:
            editor.backend = Backend(product.url, f"{count} segments")
            measure(editor, count)


if __name__ == "__main__":
    main()
