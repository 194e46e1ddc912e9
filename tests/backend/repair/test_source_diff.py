import pytest

from backend.repair.source_diff import diff_runs
from tm_store.text.segment import Segment


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("请关闭%s阀门。", "请打开%s阀门。", "关闭", "打开"),
        ("バルブを3回閉めます", "バルブを12回閉めます", "3", "12"),
        ("กรุณาปิดวาล์ว", "กรุณาเปิดวาล์ว", "ปิ", "เปิ"),
        ("वाल्व को खोलें ", "वाल्व को खोलो ", " खोलें", " खोलो"),
    ],
)
def test_the_source_diff_shows_whole_characters_and_words_in_any_script(old, new, removed, added):
    runs = diff_runs(Segment.of(old), Segment.of(new))
    assert [run.text for run in runs if run.op != "same"] == [removed, added]
    assert "".join(run.text for run in runs if run.op != "removed") == new
