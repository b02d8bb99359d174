"""Which server to call, and how."""

import ipaddress
import os
import re
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TypeAlias

import grpc

from hastings._errors import InputError
from hastings._private import private_server

PATIENCE = 60.0

Metadata: TypeAlias = tuple[tuple[str, str], ...]
File: TypeAlias = str | os.PathLike[str]

_OPTIONS = (
    # Nothing is shared between connections, so none waits out another's failures.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.service_config_disable_resolution", 1),
)
_NO_PROXY = (("grpc.enable_http_proxy", 0),)
# Pings find out a connection that has died in silence.
_KEEPALIVE = (("grpc.keepalive_time_ms", 30_000), ("grpc.http2.max_pings_without_data", 0))


@dataclass(frozen=True)
class Server:
    """A running hastings-server.

    A credential that is left out is taken from the environment, as the command takes it: `token` from
    HASTINGS_TOKEN, `tls_ca` from HASTINGS_TLS_CA, and so on.
    """

    address: str
    """Its "host:port"."""
    _: KW_ONLY
    token: str | None = field(default=None, repr=False)
    """A bearer token. It is sent only over TLS, or to a loopback address."""
    token_file: File | None = None
    """A file that holds one."""
    tls: bool | None = None
    """Uses TLS, trusting the usual authorities. Each of the files below implies it."""
    tls_ca: File | None = None
    """The authorities to trust instead, in PEM."""
    tls_cert: File | None = None
    """A client certificate, in PEM."""
    tls_key: File | None = None
    """Its key."""
    patience: float = PATIENCE
    """The seconds for which to go on calling a server that is busy, or whose stream has broken."""


def choose_server(server: str | Server | None) -> Server | None:
    """Return the server that an option names. None is the private one."""
    if server is None or isinstance(server, Server):
        return server
    if not isinstance(server, str) or not server:
        raise InputError(f'server must be "host:port" or a hastings.Server, not {server!r}')
    return Server(server)


def connect(server: Server | None) -> tuple[grpc.Channel, Metadata]:
    """Return a new channel, and the metadata for its calls."""
    if server is None:
        address, token = private_server.access()
        return grpc.insecure_channel(address, _OPTIONS + _NO_PROXY), _bearer(token)
    metadata, tls, local = _bearer(_token(server)), _tls(server), _is_loopback(server.address)
    options = _OPTIONS + _KEEPALIVE + (_NO_PROXY if local else ())
    if tls:
        return grpc.secure_channel(server.address, tls, options), metadata
    if metadata and not local:
        raise InputError(f"a token is not sent without TLS to {server.address}, which is not a loopback address")
    return grpc.insecure_channel(server.address, options), metadata


def _bearer(token: str) -> Metadata:
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError("a token must be printable ASCII with no spaces")
    return (("authorization", f"Bearer {token}"),) if token else ()


def _read(server: Server, setting: str) -> bytes | None:
    path = getattr(server, setting) or os.environ.get(f"HASTINGS_{setting.upper()}")
    return Path(path).expanduser().read_bytes() if path else None


def _token(server: Server) -> str:
    if server.token is not None:
        return server.token
    if (content := _read(server, "token_file")) is None:
        return os.environ.get("HASTINGS_TOKEN", "").strip()
    for line in content.decode(errors="replace").splitlines():
        if (token := line.strip()) and not token.startswith("#"):
            return token
    raise InputError("the token file holds no token")


def _tls(server: Server) -> grpc.ChannelCredentials | None:
    if server.tls is False and not (server.tls_ca or server.tls_cert or server.tls_key):
        return None
    authorities, key, certificate = (_read(server, name) for name in ("tls_ca", "tls_key", "tls_cert"))
    if (key is None) != (certificate is None):
        raise InputError("a client certificate needs both tls_cert and tls_key")
    # Anything but a plain no asks for TLS, so that a slip does not turn it off.
    asked = server.tls or os.environ.get("HASTINGS_TLS", "").lower() not in ("", "0", "f", "false")
    if asked or authorities is not None or key is not None:
        return grpc.ssl_channel_credentials(authorities, key, certificate)
    return None


def _is_loopback(address: str) -> bool:
    """Trust no name but localhost, as what a name resolves to can change."""
    host, _, port = address.rpartition(":")
    try:
        return port.isdigit() and (host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback)
    except ValueError:
        return False
