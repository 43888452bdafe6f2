"""How an event is replayed. The second card of a miss is seen here, and nowhere else."""

from cardd.core.cards import card_widget
from cardd.core.games.memory.entry import card_id
from cardd.core.games.memory.events import Flipped, Matched, Missed
from cardd.core.games.memory.scene import MemoryStage, face_down, face_up, pile_id, players
from cardd.protocol.scene import AnyWidget, Motion, Row

_SECONDS_FOR_A_MISS = 1.3
_SECONDS_FOR_A_PAIR = 0.6


def motions(stage: MemoryStage, index: int) -> list[Motion]:
    match stage.fresh[index]:
        case Flipped(seat, place):
            before: list[AnyWidget] = [face_down(place), _players_before(stage, index, seat)]
            return [Motion("flip", target=card_id(place), stand_ins=before)]
        case Missed(seat, cards):
            seats, faces = _players_before(stage, index, seat), [face_up(each) for each in cards]
            return [
                Motion(
                    "hold", seconds=_SECONDS_FOR_A_MISS, stand_ins=[*faces, seats], essential=True
                ),
                *(Motion("flip", target=face.id, stand_ins=[face, seats]) for face in faces),
            ]
        case Matched(seat, cards):
            seats, faces = _players_before(stage, index, seat), [face_up(each) for each in cards]
            steps = [Motion("hold", seconds=_SECONDS_FOR_A_PAIR, stand_ins=[*faces, seats])]
            for flown, each in enumerate(cards, 1):
                way = card_id(each.card), pile_id(seat)
                piece = card_widget(each.face, minor=True)
                steps.append(Motion("move", *way, piece, stand_ins=[*faces[flown:], seats]))
            return steps
    return []


def _players_before(stage: MemoryStage, index: int, active: int) -> Row:
    pairs = list(stage.view.pairs)
    for event in stage.fresh[index:]:
        if isinstance(event, Matched):
            pairs[event.seat] -= 1
    return players(stage, pairs, active)
