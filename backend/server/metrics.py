"""Prometheus metrics. Their labels are routes and outcomes, never a name or a text of the user's."""

import time

import flask
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from backend.server.workers import Workers

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60)


class Metrics:
    def __init__(self, app: flask.Flask, workers: Workers) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("retouche_requests", "HTTP requests", ["route", "status"], registry=registry)
        self._latency = Histogram(
            "retouche_request_seconds", "Time to answer", ["route"], registry=registry, buckets=_SECONDS
        )
        self._streams = Histogram(
            "retouche_stream_seconds",
            "Edit streams, by their kind or error",
            ["outcome"],
            registry=registry,
            buckets=_SECONDS,
        )
        batches = Histogram(
            "retouche_batch_requests",
            "Requests decoded together",
            ["priority"],
            registry=registry,
            buckets=(1, 2, 4, 8, 16),
        )
        workers.scheduler.watchers.append(lambda priority, size: batches.labels(priority).observe(size))
        self.connections = Gauge("retouche_connections", "Connected sockets", registry=registry)
        queued = Gauge("retouche_queued", "Work running or waiting", ["queue"], registry=registry)
        for queue in workers.queues:
            queued.labels(queue.name).set_function(queue.__len__)
        app.before_request(self._begin)
        app.after_request(self._end)
        app.add_url_rule("/metrics", "metrics", self._expose)

    def count_stream(self, outcome: str, seconds: float) -> None:
        self._streams.labels(outcome).observe(seconds)

    def _begin(self) -> None:
        flask.g.began = time.monotonic()

    def _end(self, response: flask.Response) -> flask.Response:
        rule = flask.request.url_rule
        route = f"{flask.request.method} {rule.rule}" if rule else "other"
        self._requests.labels(route, response.status_code).inc()
        self._latency.labels(route).observe(time.monotonic() - flask.g.began)
        return response

    def _expose(self) -> flask.Response:
        return flask.Response(generate_latest(self._registry), content_type=CONTENT_TYPE_LATEST)
