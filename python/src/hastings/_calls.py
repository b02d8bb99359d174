"""The service's methods, each on a connection of its own."""

import atexit
import math
import os
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from hastings._errors import from_status
from hastings._server import Metadata, Server, connect
from hastings.v1 import service_pb2
from hastings.v1.request_pb2 import SampleRequest
from hastings.v1.stream_pb2 import SampleResponse

_SERVICE = "/hastings.v1.SamplerService/"
_READ_AHEAD = 4

Response = TypeVar("Response", bound=Message)


class Suspended(Exception):
    """This process ended a stream in order to fork. It can be resumed at once."""


def _encode(message: Message) -> bytes:
    return message.SerializeToString()


@contextmanager
def _connection(server: Server | None) -> Iterator[tuple[grpc.Channel, Metadata]]:
    channel, metadata = connect(server)
    try:
        with channel:
            yield channel, metadata
    except grpc.RpcError as status:
        raise from_status(status, f"the server at {server.address}" if server else "the private server") from None
    finally:
        _fork_guard.last_closed = time.monotonic()


def ask(server: Server | None, method: str, request: Message, response: type[Response]) -> Response:
    """Call a method that takes one message and returns one."""
    with _connection(server) as (channel, metadata):
        return channel.unary_unary(_SERVICE + method, _encode, response.FromString)(request, metadata=metadata)


def summarize(server: Server | None, parts: Iterable[service_pb2.SummarizeRequest]) -> service_pb2.SummarizeResponse:
    """Call Summarize."""
    with _connection(server) as (channel, metadata):
        call = channel.stream_unary(_SERVICE + "Summarize", _encode, service_pb2.SummarizeResponse.FromString)
        return call(iter(parts), metadata=metadata)


def sample(server: Server | None, request: SampleRequest) -> Generator[SampleResponse, None, None]:
    """Call Sample, and yield whole events. Closing the generator cancels the call."""
    reader = _Reader(server, request)
    try:
        with _fork_guard.lock:
            reader.start()
        event: SampleResponse | None = None
        while piece := reader.next_message():
            if event is None:
                event = piece
            else:
                event.MergeFrom(piece)
            if not piece.continued:
                yield event
                event = None
    finally:
        reader.cancel()


class _Reader(threading.Thread):
    """Reads a stream, out of reach of KeyboardInterrupt, which can leave gRPC deadlocked."""

    def __init__(self, server: Server | None, request: SampleRequest) -> None:
        super().__init__(name="hastings", daemon=True)
        self._server, self._request = server, request
        self._call: grpc.Call | None = None
        self._cancelled = False
        # Unlike Queue, SimpleQueue is safe to interrupt. Tokens of room bound it, so a slow caller pauses the chains.
        self._messages: SimpleQueue[SampleResponse | Exception | None] = SimpleQueue()
        self._room: SimpleQueue[None] = SimpleQueue()
        for _ in range(_READ_AHEAD):
            self._room.put(None)

    def next_message(self) -> SampleResponse | None:
        """Return the next message, or None at the end."""
        while True:
            # On Windows only a wait that times out can be interrupted.
            with suppress(Empty):
                message = self._messages.get(timeout=0.1)
                break
        if isinstance(message, Exception):
            raise message
        self._room.put(None)
        return message

    def cancel(self) -> None:
        self._cancelled = True
        self._room.put(None)
        if call := self._call:
            call.cancel()

    def run(self) -> None:
        failure = None
        try:
            self._read()
        except Exception as error:
            failure = error.with_traceback(None)
        self._call = None
        self._messages.put(Suspended() if self._cancelled else failure)

    def _read(self) -> None:
        with _connection(self._server) as (channel, metadata):
            method = channel.unary_stream(_SERVICE + "Sample", _encode, SampleResponse.FromString)
            self._call = call = method(self._request, metadata=metadata)
            if self._cancelled:
                call.cancel()
            for message in call:
                self._room.get()
                if self._cancelled:
                    return
                self._messages.put(message)


def _suspend_streams() -> None:
    for thread in threading.enumerate():
        if isinstance(thread, _Reader) and thread.is_alive():
            thread.cancel()
            thread.join()


class _ForkGuard:
    """Keeps gRPC at rest across a fork. A child would steal from an open stream, and hang on a lock that was held."""

    # gRPC winds down on its own threads after its last connection closes, and cannot be asked when it has.
    _SETTLING = 0.25

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.last_closed = -math.inf
        if sys.platform != "win32":
            os.register_at_fork(before=self._rest, after_in_parent=self.lock.release, after_in_child=self.lock.release)

    def _rest(self) -> None:
        self.lock.acquire()
        _suspend_streams()
        time.sleep(max(self.last_closed + self._SETTLING - time.monotonic(), 0))


_fork_guard = _ForkGuard()
atexit.register(_suspend_streams)
