"""Carries messages from native threads to one greenlet, without the sender waiting."""

import threading
from collections import deque
from typing import Generic, TypeVar

from gevent import get_hub
from gevent.event import Event

T = TypeVar("T")


class Mailbox(Generic[T]):
    """Only `put` may be called from another thread than the one that made it."""

    def __init__(self) -> None:
        self._messages: deque[T] = deque()
        self._arrived = Event()
        self._watcher = get_hub().loop.async_()
        self._watcher.start(self._arrived.set)
        self._closing = threading.Lock()
        self._closed = False

    def put(self, message: T) -> None:
        with self._closing:  # libuv frees a watcher that is closed.
            if not self._closed:
                self._messages.append(message)
                self._watcher.send()

    def get(self) -> T:
        while not self._messages:
            self._arrived.wait()
            self._arrived.clear()
        return self._messages.popleft()

    def close(self) -> None:
        with self._closing:
            self._closed = True
            self._watcher.stop()
            self._watcher.close()
