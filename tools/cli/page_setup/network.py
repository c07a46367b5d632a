"""The page's address, its clients, and the drop-in that opens the room's unit to just those."""

import json
import re
import socket
import subprocess
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from os import strerror
from pathlib import Path

from daemon.common.errors import ConfigError
from daemon.settings import HIGHEST_PORT, LOWEST_PORT, USUAL_PORT, own_address

Network = IPv4Network | IPv6Network
WITH_PORT = re.compile(r"(?:\[(?P<v6>.*)\]|(?P<v4>[^:]*))(?::(?P<port>[^:]*))?")
WIDEST_PREFIX = 8


def endpoint(text: str) -> tuple[str, int]:
    found = WITH_PORT.fullmatch(text)  # a bare IPv6 address does not match
    address, port = (found["v6"] or found["v4"] or "", found["port"]) if found else (text, None)
    if port is not None and not (
        re.fullmatch("[0-9]{4,5}", port) and LOWEST_PORT <= int(port) <= HIGHEST_PORT
    ):
        raise ConfigError(f"the port is {port!r}; use one from {LOWEST_PORT} to {HIGHEST_PORT}")
    try:
        return own_address(address), int(port or USUAL_PORT)
    except ValueError as error:
        raise ConfigError(str(error)) from None


def client_network(text: str, address: str) -> Network:
    try:
        network = ip_network(text.partition("%")[0], strict=False)
    except ValueError:
        raise ConfigError(
            f"--client {text!r} is not an address or a subnet, such as 192.168.1.0/24"
        ) from None
    if network.version != ip_address(address).version:
        raise ConfigError(f"--client {text} is IPv{network.version}, so it could not reach {address}")
    if network.prefixlen < WIDEST_PREFIX:
        raise ConfigError(f"--client {text} is far more than a clinic; name its tablets or their subnet")
    return network


def subnet_of(address: str) -> Network:
    """The subnet of this machine's interface that has `address`."""
    try:
        links = json.loads(subprocess.run(["ip", "-json", "address"], capture_output=True, check=True).stdout)
    except (OSError, subprocess.CalledProcessError):
        links = []
    for each in (each for link in links for each in link.get("addr_info", ())):
        if each.get("local") == address:
            return client_network(f"{address}/{each['prefixlen']}", address)
    raise ConfigError(f"cannot find the subnet of {address}; name the tablets or their subnet with --client")


def require_free(address: str, port: int) -> None:
    try:
        socket.create_server(
            (address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET
        ).close()
    except OSError as error:
        raise ConfigError(
            f"this box cannot listen at {address}, port {port}: {strerror(error.errno or 0)}. "
            "`ip address` lists its addresses"
        ) from None


def drop_in(address: str, port: int, clients: Sequence[Network], clinic: Path) -> str:
    version = ip_address(address).version
    return f"""\
# Format 1. `telecaption page enable` wrote this, and `telecaption page disable` removes it.
[Service]
RestrictAddressFamilies={"AF_INET6" if version == 6 else "AF_INET"}
IPAddressAllow={" ".join(map(str, clients))}
SocketBindDeny=any
SocketBindAllow=ipv{version}:tcp:{port}
# For the words that the doctor teaches.
ReadWritePaths=-{clinic}
"""
