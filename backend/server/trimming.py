"""Give freed memory back to the system.

glibc keeps each thread's freed blocks for that thread, so a server would creep up to the sum of their peaks.
"""

import ctypes
import platform
import threading
import time

_SECONDS = 5
_M_ARENA_MAX = -8  # from malloc.h


def trim_in_background() -> None:
    if platform.libc_ver()[0] != "glibc":
        return
    glibc = ctypes.CDLL(None)
    # malloc_trim leaves the free top of every arena but the main one, so later threads are given that one.
    glibc.mallopt(_M_ARENA_MAX, 1)

    def trim() -> None:
        while True:
            time.sleep(_SECONDS)
            glibc.malloc_trim(0)

    threading.Thread(target=trim, name="trimming", daemon=True).start()
