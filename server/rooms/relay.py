"""The servers that follow a room of ours, and the bulletins that keep them up to date."""

from cardd.server.rooms import mail
from cardd.server.rooms.audience import Presence
from cardd.server.rooms.mail import Bulletin, Follow, NotMine, Ruling, Whole
from cardd.server.rooms.room import Room
from cardd.server.store import Peers


class Relay:
    def __init__(self, room: Room, peers: Peers) -> None:
        self.tickets: dict[str, int] = {}
        self.rulings: dict[str, Ruling] = {}
        self._room, self._peers = room, peers
        self._table = room.table
        self._last = self._passing()

    def add(self, server: str, follow: Follow) -> None:
        """Between two jobs, when the others have been sent all there is."""
        room, match = self._room, self._room.match
        self.tickets[server], self._table = follow.ticket, room.table
        room.unrelayed = room.unrelayed or ([], [])
        room.audience.note_presence(server, follow.presence)
        snapshot = room.hosted.codec.encode_match(match) if match else None
        thought = {seat: room.clocks.thought(seat) for seat in (match.deciding if match else ())}
        bulletin = Bulletin(
            *(room.table.code, follow.ticket, *self._passing(), room.table),
            remarks=list(room.audience.remarks),
            whole=Whole(snapshot, thought),
        )
        self._peers.send(server, mail.encode(bulletin))

    def note_presence(self, server: str, presence: Presence) -> None:
        self._room.audience.note_presence(server, presence)

    def remove(self, server: str) -> None:
        self.tickets.pop(server, None)
        self._room.audience.note_presence(server, None)
        if not self.tickets:
            self._room.unrelayed = None

    def dismiss_all(self) -> None:
        for server, ticket in list(self.tickets.items()):
            self._peers.send(server, mail.encode(NotMine(self._room.table.code, ticket)))
            self.remove(server)

    def send(self) -> None:
        room, passing = self._room, self._passing()
        assert room.unrelayed
        (moves, remarks), room.unrelayed = room.unrelayed, ([], [])
        table = None if room.table is self._table else room.table
        for_all = table or moves or remarks or passing != self._last
        self._table, self._last = room.table, passing
        records = [room.hosted.codec.encode_move(move) for move in moves]
        for server, ticket in self.tickets.items():
            ruling = self.rulings.pop(server, None)
            if for_all or ruling:
                bulletin = Bulletin(
                    room.table.code, ticket, *passing, table, records, remarks, ruling=ruling
                )
                self._peers.send(server, mail.encode(bulletin))

    def _passing(self) -> tuple[frozenset[str], dict[int, str]]:
        """What is not stored: which of the table's own are connected, and their plans."""
        room = self._room
        return room.audience.present & room.table.members, room.plan_names()
