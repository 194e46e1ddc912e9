"""A small process that removes its parent's scratch folders once the parent is gone, however it died.

It is run as a script, and imports only the standard library. Each line of its input is JSON: a folder, and
whether that folder is now in use.
"""

import json
import shutil
import signal
import sys


def main() -> None:
    # A service manager signals every process of a service at once.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    folders: set[str] = set()
    for line in sys.stdin.buffer:
        folder, in_use = json.loads(line)
        (folders.add if in_use else folders.discard)(folder)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
