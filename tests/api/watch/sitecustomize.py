"""On PYTHONPATH, this notes where each Python process reaches out to, and lets none leave the machine."""

import os
import sys
from pathlib import Path

_ADDRESS_AT = {"socket.connect": 1, "socket.sendto": 1, "socket.getaddrinfo": 0, "socket.gethostbyname": 0}


def _watch(event, arguments):
    if event in _ADDRESS_AT:
        address = arguments[_ADDRESS_AT[event]]
        is_unix = _ADDRESS_AT[event] and not isinstance(address, tuple)
        place = "unix" if is_unix else address[0] if isinstance(address, tuple) else address
        with Path(os.environ["WATCH_LOG"]).open("a") as log:
            print(place, file=log)
        if place not in ("unix", "127.0.0.1"):
            raise PermissionError("no outside connections")


sys.addaudithook(_watch)
