"""What XLIFF says of an inline code reaches TMX as its `type`."""

import pytest
from lxml import etree

from backend.cli.main import main
from tests.tm_store.formats.xliff.samples import segment, unit, version_1, version_2


@pytest.mark.parametrize(
    ("code", "version", "types"),
    [
        ('<g id="1" ctype="bold">Start</g> <x id="2"/>', 1, ["bold", None, None]),
        ('<bpt id="1" ctype="underlined">{}</bpt>Start<ept id="1">{}</ept>', 1, ["ulined", None]),
        ('<x id="1" ctype="lb"/><ph id="2" ctype="x-tab"/>', 1, ["lb", "x-tab"]),
        (
            '<pc id="1" type="fmt" subType="xlf:i">Start</pc><ph id="2" type="image"/>',
            2,
            ["italic", None, "image"],
        ),
    ],
)
def test_a_codes_type_is_exported(home, tmp_path, code, version, types):
    wrap, whole = (unit, version_1) if version == 1 else (segment, version_2)
    job, exported = tmp_path / "g.xlf", tmp_path / "o.tmx"
    job.write_text(whole(wrap(f"Press {code} now.", f"<target>Appuyez sur {code}.</target>")))
    assert main(["import", str(job), "--memory", "m"]) == 0
    assert main(["export", "--memory", "m", "-o", str(exported)]) == 0
    assert [[tag.get("type") for tag in seg] for seg in etree.parse(exported).iter("seg")] == [types] * 2
