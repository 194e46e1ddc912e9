"""Give freed memory back to the system.

glibc keeps each thread's freed blocks for that thread, so a server would creep up to the sum of their peaks.
"""

import ctypes
import platform
import threading
import time

_SECONDS = 5


def trim_in_background() -> None:
    if platform.libc_ver()[0] != "glibc":
        return
    malloc_trim = ctypes.CDLL(None).malloc_trim

    def trim() -> None:
        while True:
            time.sleep(_SECONDS)
            malloc_trim(0)

    threading.Thread(target=trim, name="trimming", daemon=True).start()
