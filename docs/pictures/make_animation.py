"""Record repair.gif and editor.png from the real editor, with the shipped model.

Run it from the repository's root, with the test extra and Chromium installed:

    python -m docs.pictures.make_animation
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect

from tests.processes import RETOUCHE, running, wait_for_model
from tests.ui.chromium import LAPTOP, chromium
from tests.ui.editor_page import Backend, EditorPage

HERE = Path(__file__).parent
#: A source to translate, and a unit of the memory. The contract and the leaflet are model-written.
CLAUSES = (
    (
        "The Customer shall pay the invoice within forty-five (45) days.",
        "The Customer shall pay the price within thirty (30) days.",
        "Le Client paie le prix dans un délai de trente (30) jours.",
    ),
    (
        "Do not take more than 1.25 mg a week.",
        "Do not take more than 2.5 mg a day.",
        "Ne prenez pas plus de 2,5 mg par jour.",
    ),
)
FIRST_MS, STEP_MS, LAST_MS = 1100, 450, 2200
MAX_BYTES = 400_000
# Gives all frames one size, and leaves out what only stepping by hand puts in the picture.
STEADY = """
.mirror, .findings, .desk .status, .stepping .details { display: none !important }
.stage { height: 230px }
"""


def record(editor: EditorPage, number: int) -> list[tuple[Image.Image, int]]:
    """Each step that the decoder made, and how long to show it. Stepping misses none, on any machine."""
    editor.go_to(number)
    editor.settle()
    back, forward = editor.button("Step back"), editor.button("Step forward")
    last = desk(editor.page)
    # While a repair plays, the target is still empty.
    editor.press("Ctrl+z")
    while back.is_enabled():
        editor.press("Alt+,")
    frames = []
    while forward.is_enabled():
        frames.append((desk(editor.page), STEP_MS if frames else FIRST_MS))
        editor.press("Alt+.")
    editor.press("Ctrl+Shift+z")
    return [*frames, (last, LAST_MS)]


def desk(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.locator(".desk").screenshot(style=STEADY))).convert("RGB")


def save_animation(frames: list[tuple[Image.Image, int]], path: Path) -> None:
    width, height = (max(image.size[side] for image, _ in frames) for side in (0, 1))
    # One palette for all frames lets each store only what has changed.
    sheet = Image.new("RGB", (width, height * len(frames)), "white")
    for at, (image, _) in enumerate(frames):
        sheet.paste(image, (0, at * height))
    sheet = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    first, *others = (sheet.crop((0, at * height, width, (at + 1) * height)) for at in range(len(frames)))
    first.save(path, save_all=True, append_images=others, duration=[ms for _, ms in frames], loop=0)
    if path.stat().st_size > MAX_BYTES:
        raise SystemExit(f"{path} has {path.stat().st_size:,} bytes; a README can bear {MAX_BYTES:,}.")


def save_screenshot(editor: EditorPage, path: Path) -> None:
    editor.go_to(1)
    for _ in range(2):
        editor.settle()
        editor.press("Ctrl+Enter")
    editor.press("Alt+g")
    editor.type("water level")
    editor.press("Tab")
    editor.type("niveau d’eau\n")
    expect(editor.source.locator(".term")).to_be_visible()
    editor.settle()
    editor.press("Alt+a")
    editor.saved()
    editor.page.screenshot(path=path, style=".toasts { display: none }")


def main() -> None:
    start = (*RETOUCHE, "start", "--demo", "--port", "0", "--no-browser")
    with (
        tempfile.TemporaryDirectory() as home,
        running(*start, home=Path(home)) as product,
        chromium() as browser,
    ):
        wait_for_model(product.url)
        editor = EditorPage(browser.new_page(viewport=LAPTOP, reduced_motion="reduce"), product.url)
        editor.backend = Backend(product.url, "demo")
        editor.animate("fast")
        save_screenshot(editor, HERE / "editor.png")
        editor.backend = Backend(product.url, "contracts")
        for _, *unit in CLAUSES:
            editor.backend.remember(*unit)
        editor.work_on(*(clause[0] for clause in CLAUSES))
        frames = [frame for number in range(len(CLAUSES)) for frame in record(editor, number + 1)]
        save_animation(frames, HERE / "repair.gif")


if __name__ == "__main__":
    main()
