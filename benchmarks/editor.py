"""What the editor costs the browser's main thread, in a short document and in a long one.

    python -m benchmarks.editor [--segments 100 10000]
    python -m benchmarks.editor --waits ../shared/corpus/en-fr [--units 200000]

The figures are Chromium's CPU time on that thread, so other work on the machine hardly moves them. A frame at
60 Hz lasts 16.7 ms. The pair has no model, which leaves the editor's own work.

With --waits they are the time on the clock from opening a segment to its matches and to its finished repair,
with the shipped model and no animation. That needs a quiet machine.
"""

import argparse
import os
import random
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import expect

from backend import demo
from benchmarks.million import read_columns, write_tmx
from tests.processes import RETOUCHE, running, wait_for_model
from tests.ui.chromium import LAPTOP, chromium
from tests.ui.editor_page import FINISHED, Backend, EditorPage

REPEATS = 40
PAINTED = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
OPENED = 20
READING_MS = 3000
# From the next key press to the frame that has the segment's matches, and to the one that has its repair.
WAITS = """finished => void (window.waits = new Promise((resolve) => {
  const waits = {};
  const watch = (start) => requestAnimationFrame(() => {
    const shown = {
      matches: document.querySelector("#retouche-matches .listing > *"),
      repair: new RegExp(finished).test(document.querySelector("[aria-label=Suggestion]").dataset.state),
    };
    for (const name in shown) if (shown[name]) waits[name] ??= performance.now() - start;
    if (waits.matches && waits.repair) resolve(waits);
    else watch(start);
  });
  new MutationObserver((_, observer) => (observer.disconnect(), watch(window.pressed)))
    .observe(document.querySelector(".desk"), { attributeFilter: ["aria-rowindex"] });
  document.onkeydown = ({ timeStamp }) => void (window.pressed = timeStamp);
}))"""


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


def time_waits(editor: EditorPage, first: int, count: int = OPENED) -> None:
    """A jump lands beyond what was repaired ahead. A step comes after time to read the segment before."""
    page = editor.page
    editor.animate("off")

    def report(name: str, pause_ms: int, move: Callable[[int], object]) -> None:
        waits = []
        for at in range(count):
            page.wait_for_timeout(pause_ms)
            page.evaluate(WAITS, FINISHED.pattern)
            move(at)
            waits.append(page.evaluate("window.waits"))
        for what in ("matches", "repair"):
            times = [wait[what] for wait in waits]
            print(
                f"{name:<5} {what:<8} median {statistics.median(times):5.0f} ms, worst {max(times):5.0f} ms"
            )

    report("jump", 0, lambda at: editor.go_to(first + 4 * at))
    report("step", READING_MS, lambda _: editor.press("Alt+ArrowDown"))
    print(f"{count} segments each; load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def open_dev_sources(editor: EditorPage, corpus: Path, units: int, tmx: Path) -> None:
    write_tmx(corpus, units, tmx)
    with tmx.open("rb") as file:
        editor.backend.call("POST", "imports", data=file, filename=tmx.name, memory=editor.backend.memory)
    sources = [source for _, source, _ in read_columns(corpus, "dev")]
    editor.work_on(*random.Random(0).sample(sources, 6 * OPENED), to=corpus.resolve().name.split("-")[1])
    editor.settle()
    wait_for_model(editor.url)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--waits", type=Path, metavar="CORPUS", help="the en-fr folder of million.py")
    parser.add_argument("--units", type=int, default=200_000, help="in the memory of --waits")
    start = (*RETOUCHE, "start", "--port", "0", "--no-browser")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        running(*start, home=Path(home)) as product,
        chromium() as browser,
    ):
        editor = EditorPage(browser.new_page(viewport=LAPTOP), product.url)
        if args.waits:
            editor.backend = Backend(product.url, "grown")
            open_dev_sources(editor, args.waits, args.units, Path(home) / "grown.tmx")
            time_waits(editor, first=5)
            return
        for count in args.segments:
            editor.backend = Backend(product.url, f"{count} segments")
            measure(editor, count)


if __name__ == "__main__":
    main()
