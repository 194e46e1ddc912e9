"""The real edit loop on a tiny model. The scheduler's clock counts steps, so nothing here is timed."""

import threading
import time
from dataclasses import replace
from itertools import groupby

import gevent
import pytest
from flask import Flask
from flask_socketio import SocketIO

from backend.models.loading import Models
from backend.repair.request import Request
from backend.repair.service import Suggester
from backend.replay import replay, trimmed
from backend.server import scheduler
from backend.server.cat.service import Repairs
from backend.server.scheduler import MAX_BEGUN, MAX_PASSED_OVER, TURN_SECONDS, Scheduler
from backend.server.sockets import EditStreams
from backend.server.workers import Workers
from backend.settings import Settings
from nat_core.decoding import loop
from nat_core.decoding.constraints import Constraints
from tests import tiny
from tests.processes import PATIENCE
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

EN_FR = Pair("en", "fr")
SHORT = "Open the red valve slowly."
LONG = "Open the red valve now, " * 8 + "and close the door."
STEPS_A_TURN = 4


@pytest.fixture(scope="module")
def suggester(tmp_path_factory):
    home = tmp_path_factory.mktemp("scheduled")
    settings = Settings(home, f"sqlite:///{home / 'retouche.db'}")
    models = Models(settings)
    models.catalogue.install(EN_FR, tiny.erratic_model())
    with settings.open_store() as store:
        store.confirm("tm", EN_FR, *map(Segment.of, tiny.UNITS[0]))
        yield Suggester(store, models)


def request(source=SHORT, **options):
    return Request(Segment.of(source), EN_FR, ("tm",) if source == SHORT else (), **options)


class Bench:
    """Stands between the scheduler and the loop, to keep a log and to act at a given step."""

    def __init__(self, suggester, monkeypatch):
        self.suggester = suggester
        self.scheduler = Scheduler(clock=lambda: len(self.log) * TURN_SECONDS / (STEPS_A_TURN - 0.5))
        self.repairs, self.events = {}, {}
        self.log, self.batches, self.ended = [], [], []  # of names
        self.at_step = {}
        self._decode = loop.decode
        monkeypatch.setattr(loop, "decode", self._logged)

    def repair(self, name, source=SHORT, **options):
        events = self.events[name] = []
        repair = self.repairs[name] = self.suggester.prepare(request(source, **options))
        repair.listener = events.append
        events.append(repair.start())
        repair.decoded.add_done_callback(lambda _: self.ended.append(name))
        return repair

    def arrives(self, step, *repairs):
        self.at_step[step] = lambda: self.scheduler.submit(*repairs)

    def run(self, *repairs):
        ended = threading.Semaphore(0)
        for repair in self.repairs.values():
            repair.decoded.add_done_callback(lambda _: ended.release())
        self.scheduler.submit(*repairs)
        assert all(ended.acquire(timeout=PATIENCE) for _ in self.repairs)

    def turns(self):
        return [(name, len([*steps])) for name, steps in groupby(self.log)]

    def target(self, name):
        """Checks that the request's events lead to it."""
        done = self.suggester.done(self.repairs[name], time.monotonic())
        assert replay(e.to_json() for e in [*self.events[name], done]) == trimmed(done.target.to_wire())
        return done.target

    def _logged(self, runtime, jobs, decoder):
        names = [next((name for name, t in self.repairs.items() if job in t.jobs), None) for job in jobs]
        self.batches.append(names)
        for index, step in self._decode(runtime, jobs, decoder):
            self.log.append(names[index])
            yield index, step
            self.at_step.pop(len(self.log) + 1, lambda: None)()


@pytest.fixture
def bench(suggester, monkeypatch):
    return Bench(suggester, monkeypatch)


def test_a_lone_request_gets_the_events_that_it_would_without_a_scheduler(bench, suggester):
    bench.run(bench.repair("lone"))
    assert bench.events["lone"] == [*suggester.stream(request())][:-1]


def test_those_who_wait_share_a_batch_if_they_are_alike(bench):
    alike = [bench.repair(name) for name in "abc"]
    unlike = [
        bench.repair("parallel", decoder="parallel"),
        bench.repair("long", LONG),
        bench.repair("prefetch", priority="prefetch"),
    ]
    bench.arrives(2, alike[0], *unlike, *alike[1:])
    bench.run(bench.repair("first"))
    assert bench.batches == [["first"], ["a", "b", "c"], ["parallel"], ["long"], ["prefetch"]]
    assert all(bench.target(name) for name in bench.repairs)


def test_batches_are_bounded_and_only_some_are_begun_at_once(bench, monkeypatch):
    monkeypatch.setattr(scheduler, "LIMITS", replace(scheduler.LIMITS, rows=2))
    begun = []
    bench.scheduler.watchers.append(lambda *_: begun.append(len(bench.batches) + 1 - len(bench.ended) // 2))
    bench.run(*(bench.repair(number, decoder="parallel") for number in range(14)))
    assert [len(batch) for batch in bench.batches] == [2] * 7
    assert max(begun) == MAX_BEGUN["interactive"]


def test_a_higher_priority_goes_first_from_the_next_step_and_the_batch_resumes(bench):
    bench.arrives(2, bench.repair("prefetch", priority="prefetch", decoder="parallel"))
    bench.arrives(4, bench.repair("interactive", decoder="parallel"))
    bench.run(bench.repair("batch", priority="batch"))
    order = ["batch", "prefetch", "interactive", "prefetch", "batch"]
    assert ([name for name, _ in bench.turns()], bench.turns()[:2]) == (
        order,
        [("batch", 2), ("prefetch", 2)],
    )
    assert bench.batches == [["batch"], ["prefetch"], ["interactive"]]
    assert all(bench.target(name) for name in bench.repairs)


def test_a_short_request_takes_turns_with_a_long_one(bench):
    bench.arrives(2, bench.repair("short"))
    bench.run(bench.repair("long", LONG))
    assert bench.turns()[:3] == [("long", STEPS_A_TURN), ("short", STEPS_A_TURN), ("long", STEPS_A_TURN)]
    assert bench.ended == ["short", "long"]


def test_no_priority_starves(bench):
    bench.run(
        bench.repair("long", LONG), *(bench.repair(name, priority=name) for name in ("batch", "prefetch"))
    )
    assert bench.turns()[:3] == [
        ("long", MAX_PASSED_OVER * STEPS_A_TURN),
        ("prefetch", STEPS_A_TURN),
        ("batch", STEPS_A_TURN),
    ]


@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_a_cancelled_request_leaves_its_batch_before_the_next_pass(bench, decoder):
    gone, mate, never = (bench.repair(name, decoder=decoder) for name in ("gone", "mate", "never"))
    (job,), seen = gone.jobs, []

    def state():
        return job.draft.tokens, len(bench.events["gone"])

    bench.at_step[2] = lambda: (gone.decoded.cancel(), seen.append(state()))
    never.decoded.cancel()
    bench.run(gone, mate, never)
    assert (bench.batches, seen) == ([["gone", "mate"]], [state()])
    assert not any(part.outcome for part in gone.parts)
    assert bench.log.count("mate") > bench.log.count("gone") + 2
    assert bench.target("mate")


@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_a_fault_in_a_pass_fails_only_its_own_request(bench, suggester, monkeypatch, decoder):
    alone = suggester.suggestions([request(decoder=decoder)])[0].target
    bench.batches.clear()
    token = Constraints.token

    def faulty(constraints, *arguments):
        if "pump" in str(constraints._example.source):
            raise ZeroDivisionError
        return token(constraints, *arguments)

    monkeypatch.setattr(Constraints, "token", faulty)
    sources = {"before": SHORT, "bad": "Open the red pump slowly.", "after": SHORT}
    bench.run(*(bench.repair(name, source, decoder=decoder) for name, source in sources.items()))
    assert sorted(bench.batches[0]) == sorted(sources)
    assert isinstance(bench.repairs["bad"].decoded.exception(), ZeroDivisionError)
    assert [bench.target("before"), bench.target("after")] == [alone, alone]
    bench.run(bench.repair("later", decoder=decoder))
    assert bench.target("later") == alone


def test_a_listener_that_fails_ends_only_its_own_request(bench, suggester):
    deaf = suggester.prepare(request())
    deaf.listener = lambda _event: 1 / 0
    bench.run(deaf, bench.repair("mate"))
    assert isinstance(deaf.decoded.exception(), ZeroDivisionError)
    assert (len(bench.batches), bool(bench.target("mate"))) == (1, True)


def test_many_suggestions_come_back_in_order_and_build_no_events(bench, suggester, monkeypatch):
    monkeypatch.delattr("backend.repair.stream.Stream.events")
    requests = [request(source, priority="batch") for source in ("Open the door now and often.", "5", SHORT)]
    assert suggester.suggestions(requests, bench.scheduler.finish) == suggester.suggestions(requests)
    assert [len(batch) for batch in bench.batches] == [2, 2]


def test_a_job_that_comes_later_is_decoded_before_the_rest_of_a_long_one(bench, monkeypatch):
    monkeypatch.setattr("backend.server.scheduler.MAX_AHEAD", 2)
    long_job = [bench.repair(number, priority="batch") for number in range(8)]
    bench.arrives(2, bench.repair("later", priority="batch"))
    bench.scheduler.finish(long_job)
    assert bench.ended.index("later") < bench.ended.index(4)
    assert {bench.target(number) for number in range(8)} == {bench.target("later")}


@pytest.mark.parametrize("leaving", ["cancel", "disconnect"])
def test_a_socket_that_cancels_or_leaves_stops_its_decoding(bench, suggester, leaving):
    workers, app = Workers(), Flask(__name__)
    socketio = SocketIO(app, async_mode="gevent", async_handlers=False)
    EditStreams(socketio, suggester, workers)
    client, held, left = socketio.test_client(app), threading.Event(), threading.Event()
    bench.at_step[3] = lambda: (held.set(), left.wait(PATIENCE))
    client.emit("suggest", {"request": 1, "source": LONG, "from": "en", "to": "fr"})
    assert gevent.get_hub().threadpool.apply(held.wait, [PATIENCE])
    # The decoder is held up, and so is no look-up or other call.
    assert workers.store(lambda: "rows") == "rows"
    waiting = workers.repair(suggester, request(), edits=False)
    assert next(waiting).type == "start"
    client.emit("cancel", {"request": 1}) if leaving == "cancel" else client.disconnect()
    steps = len(bench.log)
    left.set()
    assert [event.type for event in waiting] == ["done"]
    with_the_next = len(bench.log)
    assert [len(queue) for queue in workers.queues] == [0, 0, 0, 0]
    bench.log.clear()
    suggester.suggestions([request()])
    assert with_the_next - len(bench.log) <= steps + 1


def test_look_ups_and_sql_pass_a_queue_of_held_up_repairs(bench, suggester):
    workers, released = Workers(), threading.Event()
    bench.at_step[2] = lambda: released.wait(PATIENCE)
    streams = [workers.repair(suggester, request(), edits=False) for _ in range(20)]
    try:
        assert {next(stream).type for stream in streams} == {"start"}
        waiting = [gevent.spawn(list, stream) for stream in streams]
        assert workers.store(lambda: "rows") == "rows"
        assert not any(greenlet.ready() for greenlet in waiting)
    finally:
        released.set()
    assert [[event.type for event in greenlet.get()] for greenlet in waiting] == [["done"]] * 20


def test_a_cat_tool_gets_no_repair_from_a_decoder_that_is_held_up_past_its_deadline(bench, suggester):
    workers, released = Workers(), threading.Event()
    repairs = Repairs(suggester, suggester._models, workers)
    repairs.load(EN_FR).join()
    bench.at_step[2] = lambda: released.wait(PATIENCE)
    assert repairs.suggestion(request(LONG), time.monotonic() + 0.2) is None
    assert [len(queue) for queue in workers.queues] == [0, 0, 0, 0]
    released.set()
    suggestion = repairs.suggestion(request(), time.monotonic() + PATIENCE)
    assert suggestion.target == suggester.suggestions([request()])[0].target
