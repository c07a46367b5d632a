"""A TCP relay on loopback, which fails as Wi-Fi does."""

import select
import socket
import struct
import threading
from contextlib import suppress

POLL_S = 0.01


class Relay:
    """While it is stalled, nothing passes and nothing closes. What was sent meanwhile arrives afterwards."""

    def __init__(self, near, far):
        self.is_stalled = self.loses_answers = False
        self._listener, self._far = socket.create_server(near), far
        self._peers, self._lock, self._stop = {}, threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def close(self):
        self._stop.set()
        self._thread.join()
        self.reset()
        self._listener.close()

    def reset(self):
        """Aborts every connection, and loses whatever is on its way."""
        with self._lock:
            for end in self._peers:
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                end.close()
            self._peers.clear()

    def _run(self):
        while not self._stop.wait(POLL_S):
            with self._lock:
                ends = [] if self.is_stalled else [self._listener, *self._peers]
                for end in select.select(ends, [], [], 0)[0]:
                    if end is self._listener:
                        self._accept()
                    elif end in self._peers:
                        self._pass_on(end)

    def _accept(self):
        near, _ = self._listener.accept()
        try:
            far = socket.create_connection(self._far)
        except ConnectionError:
            near.close()
        else:
            self._peers |= {near: far, far: near}

    def _pass_on(self, end):
        with suppress(OSError):
            if data := end.recv(65536):
                if not (self.loses_answers and end.getpeername() == self._far):
                    self._peers[end].sendall(data)
                return
        for each in (end, self._peers[end]):
            del self._peers[each]
            each.close()
