"""Arrays to and from packed doubles, without a Python object for each number."""

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from hastings.v1.stream_pb2 import Values

Floats = NDArray[np.float64]


def pack(message: Message, values: Floats) -> None:
    """Append an array, by row, to the field of a message that is called `values`."""
    body = values.astype("<f8", copy=False).tobytes()
    message.MergeFromString(_header(message, len(body)) + body)


def unpack(message: Values) -> Floats:
    """Return the numbers as a read-only vector."""
    count = len(message.values)
    if count == 0:
        return np.empty(0)
    return np.frombuffer(message.SerializeToString(), "<f8", count, offset=len(_header(message, 8 * count)))


def _header(message: Message, length: int) -> bytes:
    """The tag of the field, then its length as a varint."""
    header = bytearray([message.DESCRIPTOR.fields_by_name["values"].number << 3 | 2])
    while length >= 0x80:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    header.append(length)
    return bytes(header)
