"""The limits and delays that a host may change. Each is a flag of `cardd`."""

from dataclasses import dataclass, field
from typing import Any


def _setting(default: float, help_line: str, least: float = 1) -> Any:
    return field(default=default, metadata={"help": help_line, "least": least})


@dataclass(frozen=True)
class Settings:
    bot_pause: float = _setting(0.6, "Seconds that a house bot waits while a person watches.", 0)
    move_time: float = _setting(
        60.0, "Seconds for a move when people play each other. 0 is no clock.", 0
    )
    time_bank: float = _setting(120.0, "Seconds more for each of them, over the whole game.", 0)
    max_connections: int = _setting(20_000, "Connections in all.")
    max_per_address: int = _setting(
        256, "Connections from one address, but for loopback and proxies."
    )
    max_rooms: int = _setting(64, "Open rooms for one player.")
    max_unsent: int = _setting(8 * 1024 * 1024, "Unsent bytes before a client is dropped.", 1024)
    request_rate: int = _setting(100, "Requests a second, other than legal moves.")
    request_burst: int = _setting(500, "Such requests in one burst.")
    hello_timeout: float = _setting(10.0, "Seconds to say hello.", 0.1)
    silence_timeout: float = _setting(45.0, "Silent seconds before a screen counts as lost.", 0.1)
    idle_timeout: float = _setting(
        600.0, "Seconds before an empty room closes, or its game leaves memory.", 0.1
    )
    admin: str = field(
        default="", metadata={"help": "Your own name here, which may then give names back."}
    )
