"""Finding the servers that announce themselves on the local network, and choosing one."""

import socket
import time
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Interface
from typing import NamedTuple

import ifaddr
import trio
import zeroconf

from cardd.client.console import Console
from cardd.client.errors import ClientError
from cardd.client.net.address import Address, parse_address
from cardd.protocol.discovery import SERVICE_TYPE
from cardd.protocol.text import clean, quote, same_name, shorten

# Time for a second question, in case the first or its answer was lost.
_LOOK_SECONDS = 2
_DETAILS_MILLISECONDS = 200
_MOST_SERVERS = 20
_NAME_CELLS = 40


class _Server(NamedTuple):
    """A server as it announces itself."""

    name: str
    address: Address
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join([f"{self.name} at {self.address}", *self.notes])


async def find_server(console: Console, secret: str = "") -> Address:
    """The address of the only server that answers, or else of the one that the person names.

    Anyone can announce a server, so one that is to be told a `secret` must always be named.
    """
    console.say("Looking for servers on the local network…")
    try:
        servers = await trio.to_thread.run_sync(_browse, abandon_on_cancel=True)
    except (OSError, zeroconf.Error):
        return await _ask(console, "Cannot look for servers: multicast is not available here.", [])
    if not servers:
        return await _ask(console, "No server was found.", [])
    if len(servers) > 1:
        return await _ask(console, f"Found {len(servers)} servers.", servers)
    if secret:
        return await _ask(console, f"Found one server, which would be told your {secret}.", servers)
    console.say(f"Joining {servers[0]}.")
    return servers[0].address


async def _ask(console: Console, outcome: str, servers: Sequence[_Server]) -> Address:
    console.say(outcome, *(f"  {number}. {server}" for number, server in enumerate(servers, 1)))
    question = "Which one? Its number, or an address:" if servers else "The server's address:"
    while (answer := await console.ask(question)) is not None:
        if not answer:
            continue
        try:
            return _read_answer(answer, servers)
        except ValueError as error:
            # A script that did not expect the question has moves on its next lines.
            if not console.interactive:
                raise ClientError(str(error)) from None
            console.say(str(error))
    raise ClientError(f"{outcome} Give an address: cardc connect HOST[:PORT].")


def _read_answer(answer: str, servers: Sequence[_Server]) -> Address:
    numbered = {str(number): server for number, server in enumerate(servers, 1)}
    # Left to the resolver, 3 would be the host 0.0.0.3.
    if (number := answer.removesuffix(".")).isdigit():
        if number not in numbered:
            raise ValueError(f"No server has the number {quote(number)}.")
        return numbered[number].address
    named = [server for server in servers if same_name(server.name, answer)]
    return named[0].address if len(named) == 1 else parse_address(answer)


def _browse() -> list[_Server]:
    """Lists the servers that answer in time. Raises `OSError` where there is no multicast."""
    own = _own_interfaces()
    names: set[str] = set()

    def note(name: str, state_change: zeroconf.ServiceStateChange, **_: object) -> None:
        if state_change is zeroconf.ServiceStateChange.Removed:
            names.discard(name)
        elif len(names) < _MOST_SERVERS:
            names.add(name)

    with zeroconf.Zeroconf(interfaces=[str(interface.ip) for interface in own]) as network:
        # An answer by unicast would reach only one of the programs that share this port.
        by_multicast = zeroconf.DNSQuestionType.QM
        browser = zeroconf.ServiceBrowser(network, SERVICE_TYPE, [note], question_type=by_multicast)
        time.sleep(_LOOK_SECONDS)
        browser.cancel()
        return sorted(filter(None, (_look_up(name, network, own) for name in names)))


def _own_interfaces() -> list[IPv4Interface]:
    """The interfaces that multicast can leave by. Raises `OSError` if there is none."""
    own = [
        IPv4Interface((ip.ip, ip.network_prefix))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv4
    ]
    if usable := [one for one in own if not one.is_loopback and _is_up(one)]:
        return usable
    raise OSError("no interface for multicast")


def _is_up(interface: IPv4Interface) -> bool:
    with socket.socket(type=socket.SOCK_DGRAM) as unsent:
        try:
            unsent.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, interface.packed)
        except OSError:
            return False
        return unsent.connect_ex(("224.0.0.251", 5353)) == 0


def _look_up(name: str, network: zeroconf.Zeroconf, own: Sequence[IPv4Interface]) -> _Server | None:
    """Asks for one server's details.

    Anyone on the network can announce anything, so what makes no sense is left out.
    """
    try:
        service = network.get_service_info(SERVICE_TYPE, name, _DETAILS_MILLISECONDS)
    except zeroconf.Error:
        return None
    if not service or not service.port:
        return None
    hosts = map(IPv4Address, service.parsed_addresses(zeroconf.IPVersion.V4Only))
    if not (host := _nearest(list(hosts), own)):
        return None
    notes = {b"tls": "with TLS", b"password": "needs a password"}
    return _Server(
        shorten(clean(service.get_name()).strip(), _NAME_CELLS) or "A server",
        Address(str(host), service.port),
        tuple(words for key, words in notes.items() if service.properties.get(key) == b"1"),
    )


def _nearest(hosts: Sequence[IPv4Address], own: Sequence[IPv4Interface]) -> IPv4Address | None:
    """The best of a server's addresses: always the same one, since its pin is saved under it.

    Our own addresses come last: two computers' container bridges often have the same one.
    """

    def distance(host: IPv4Address) -> tuple[bool, bool, bool, IPv4Address]:
        is_ours = any(host == interface.ip for interface in own)
        is_neighbour = any(host in interface.network for interface in own)
        return is_ours, not is_neighbour, host.is_link_local, host

    sound = [
        one for one in hosts if not (one.is_loopback or one.is_unspecified or one.is_multicast)
    ]
    return min(sound, key=distance, default=None)
