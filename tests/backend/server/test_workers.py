import threading

import gevent
import pytest

from backend.server.workers import Workers
from tests.processes import PATIENCE


def test_look_ups_and_sql_pass_a_queue_of_stuck_decoders():
    workers, release = Workers(), threading.Event()

    def stuck():
        yield {"type": "start"}
        release.wait(PATIENCE)
        yield {"type": "done"}

    streams = [workers.steps(stuck()) for _ in range(40)]
    decoding = []
    try:
        for stream in streams:
            assert next(stream) == {"type": "start"}
            decoding.append(gevent.spawn(list, stream))
        assert workers.store(lambda: "rows") == "rows"
        assert not any(greenlet.ready() for greenlet in decoding)
    finally:
        release.set()
    assert [greenlet.get() for greenlet in decoding] == [[{"type": "done"}]] * 40


def test_a_stream_that_is_no_longer_wanted_is_closed_without_another_step():
    log = []

    def endless():
        try:
            while True:
                log.append("step")
                yield {}
        finally:
            log.append("closed")

    assert len(list(Workers().steps(endless(), wanted=lambda: len(log) < 2))) == 2
    assert log == ["step", "step", "closed"]


def test_an_error_reaches_the_caller_and_is_not_printed(capfd):
    with pytest.raises(KeyError):
        Workers().store(lambda: {}["missing"])
    assert capfd.readouterr().err == ""


def test_only_some_repairs_are_begun_at_once_and_they_share_the_cores():
    ways, begun, most = [], set(), []
    workers = Workers(ways.append)

    def repair(name):
        yield {"type": "start", "model": "m"}
        begun.add(name)
        yield {"type": "fill"}
        most.append(len(begun))
        begun.remove(name)
        yield {"type": "done"}

    assert len(list(workers.steps(repair("alone")))) == 3
    assert set(ways) == {1}
    crowd = [gevent.spawn(list, workers.steps(repair(name))) for name in range(40)]
    assert [len(greenlet.get()) for greenlet in crowd] == [3] * 40
    assert (max(ways), max(most) <= 6) == (2, True)
