import pytest

from backend.server.workers import Workers


def test_an_error_reaches_the_caller_and_is_not_printed(capfd):
    with pytest.raises(KeyError):
        Workers().store(lambda: {}["missing"])
    assert capfd.readouterr().err == ""
