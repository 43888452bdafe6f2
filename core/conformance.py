"""The checks that every game must pass. Call `check_game` from a test."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.codec import Codec
from cardd.core.game import Action, Draft, Event, Picked, Range, Stage
from cardd.core.match import AnyGame, Match, Move
from cardd.core.options import form_options, read_options, read_setup
from cardd.protocol.cells import fits
from cardd.protocol.errors import RefusalError
from cardd.protocol.scene import AnyWidget, Field, Line, Log, Scene, walk
from cardd.protocol.text import MAX_NAME

__all__ = ["ConformanceError", "check_game"]

_MOVES_FOR_ONE_REQUEST = 4
_ACTIONS_TRIED = 12
_COLUMNS, _ROWS = 80, 24
_ROOM_KEYS = frozenset({"?", "!", "/", "*", "esc", " "})
_PICKS_FOR_A_MOVE = 500
_OTHER_DEALS = 20
_REFUSALS_COMPARED = 4

_END = "Give it a rule that ends it, or pass a larger `max_moves`."
_AUDIENCE = "Narrow the event's audience, or if the rules show the secret, set its `reveals`."
_TYPES = "Make the annotations say what the fields hold, such as a tuple or a list."
_PURE = "Keep nothing outside the state, and take all randomness from `chance`."

_as_bytes = msgspec.msgpack.Encoder().encode


class ConformanceError(AssertionError):
    """A game broke the interface. The message names the move, the seat, the fault and its cure."""


def _require(holds: object, fault: str, cure: str = "") -> None:
    """A fault that has no `cure` is put as a rule, which says what to do."""
    if not holds:
        raise ConformanceError(f"{fault}. {cure}".strip())


def check_game(
    game: AnyGame,
    *,
    options: Mapping[str, Any] | None = None,
    seats: int | None = None,
    setups: Sequence[Mapping[str, Any]] | None = None,
    bots: Sequence[str] = ("random",),
    games: int = 3,
    seed: int = 0,
    max_moves: int = 10_000,
) -> None:
    """Plays seeded games, with the levels in `bots` taking the seats in turn, and checks each move.

    Each legal action applies and others are refused; the game ends; a replay and a stored state
    give the same game; each scene fits 80×24 and can be played by picks; and nothing that a seat
    is sent changes with what it may not know. Raises `ConformanceError` at the first fault.
    """
    seats = seats or (len(setups) if setups else game.default_seats)
    chosen = read_options(game, options, seats)
    own = [read_setup(game, chosen, one) for one in setups or [{}] * seats]
    _check_declarations(game)

    disguised = private = False
    for number in range(games):
        playout = _Playout(game, chosen, own, derive_key("conformance", seed, number))
        where = f"{game.name}, seed {seed}, game {number}"
        try:
            playout.run(bots, max_moves)
        except ConformanceError as error:
            raise ConformanceError(f"{where}, {playout.where}: {error}") from None
        except Exception as error:
            error.add_note(f"This was in {where}, {playout.where}.")
            raise
        disguised |= playout.disguised
        private |= playout.private
    _require(
        disguised or not private,
        f"{game.name} hides something, but `disguise` changed no state: make it do so",
    )


class _Playout:
    """One seeded game, checked at every move."""

    def __init__(self, game: AnyGame, options: Any, setups: Sequence[Any], key: bytes) -> None:
        self._start = partial(Match.start, game, options, setups)
        self._game, self._codec, self._key = game, Codec(game), key
        self._chance = Chance(derive_key(key, "checks"))
        self._seen: list[Action] = []
        self.moves: list[Move] = []
        self.where = "at the start"
        self.disguised = self.private = False

    def run(self, bots: Sequence[str], max_moves: int) -> None:
        chance, levels = self._chance, self._game.bot_levels()
        match, move = self._start(self._key)
        _check_start_secrets(match, move, lambda: self._start(derive_key(chance.below(1 << 32))))
        self._check_step(None, match, move)
        self.moves.append(move)
        while not match.over:
            _require(len(self.moves) < max_moves, f"it has not ended after {max_moves} moves", _END)
            _require(match.deciding, "`deciding` must name a seat until `is_over`")
            seat = chance.choice(match.deciding)
            self.where = f"move {len(self.moves)}, by seat {seat}"
            sight, level = match.sight(seat), bots[seat % len(bots)]
            self.private |= self._game.is_private(sight.view)
            self._seen += chance.sample(sight.legal, min(2, len(sight.legal)))
            _check_decision(self._codec, match, seat, self._seen, chance)
            _check_picks(match, seat, chance)
            action = levels[level](sight, match.bot_chance(seat))
            self.where += f", {action!r}"
            after, move = _must_play(match, seat, action, f"the {level} bot's")
            self.disguised |= _check_move_secrets(match, move, after, self._seen, chance)
            self._check_step(match, after, move)
            self._try_a_request(match)
            self.moves.append(move)
            match = after
        _check_result(match)
        _check_replay(self._codec, self._start(self._key), self.moves, match)

    def _try_a_request(self, match: Match) -> None:
        """Sometimes checks a room request on a side branch, so that the game itself goes on."""
        if not self._game.room_requests or self._chance.below(_MOVES_FOR_ONE_REQUEST):
            return
        request = self._chance.choice(sorted(self._game.room_requests))
        newcomer = request == "join" and match.seats < self._game.max_seats
        try:
            after, move = match.play(
                match.seats if newcomer else self._chance.below(match.seats), request
            )
        except RefusalError:
            return
        self._check_step(match, after, move)

    def _check_step(self, before: Match | None, after: Match, move: Move) -> None:
        _check_no_secret_is_named(before, after, move, self._chance)
        _check_records(self._codec, before, after, move)
        viewer = self._chance.choice([None, *range(after.seats)])
        for seat in {viewer, *after.deciding[:1]}:
            _check_scene(before, after, move, seat)


# The rules: what applies, what is refused, and what can be stored


def _check_declarations(game: AnyGame) -> None:
    _require(
        1 <= game.min_seats <= game.default_seats <= game.max_seats,
        "the seat counts must run 1 ≤ min_seats ≤ default_seats ≤ max_seats",
    )
    for record_type in (game.options_type, game.setup_type):
        for name, option in form_options(record_type).items():
            _require(option.help, f"the option {name} must have a description")


def _must_play(match: Match, seat: int, action: Action, whose: str) -> tuple[Match, Move]:
    try:
        return match.play(seat, action)
    except RefusalError as refusal:
        raise ConformanceError(f"`apply` must accept {whose} {action!r}: {refusal}") from None


def _check_decision(
    codec: Codec, match: Match, seat: int, seen: Sequence[Action], chance: Chance
) -> None:
    """Legal actions apply and others are refused. `seen`, once legal, supplies the wrong ones."""
    sight, stored = match.sight(seat), _as_bytes(match.state)
    legal = sight.legal
    _require(legal, "nothing is legal: give the seat a move, or leave it out of `deciding`")
    _require(len(set(map(_as_bytes, legal))) == len(legal), "`legal` must list no action twice")
    for action in chance.sample(legal, min(_ACTIONS_TRIED, len(legal))):
        sent_back = codec.read_action(msgspec.msgpack.decode(_as_bytes(action)))
        _must_play(match, seat, sent_back, "the legal action")
    _must_play(match, seat, match.game.default_action(sight, chance), "the default action")

    others = [chance.choice(seen) for _ in range(_ACTIONS_TRIED)]
    for amounts in sight.ranges:
        within = chance.between(amounts.min, min(amounts.max, amounts.min + 1_000_000))
        for action in _with_amounts(legal, amounts, within):
            _must_play(match, seat, action, "the in-range action")
        others += _with_amounts(legal, amounts, amounts.min - 1, amounts.max + 1)
    for action in others:
        if action not in legal and not any(_in_range(action, one) for one in sight.ranges):
            _check_refused(match, seat, action, legal)
    _require(_as_bytes(match.state) == stored, "a method changed its state: work on a copy")


def _with_amounts(legal: Sequence[Action], amounts: Range, *values: int) -> Iterator[Action]:
    listed = [action for action in legal if _in_range(action, amounts)]
    ends = {getattr(action, amounts.field) for action in listed}
    _require(ends >= {amounts.min, amounts.max}, f"the ends of {amounts} must both be in `legal`")
    return (replace(listed[0], **{amounts.field: value}) for value in values)


def _in_range(action: Action, amounts: Range) -> bool:
    same_kind = action.__struct_config__.tag == amounts.do
    return same_kind and amounts.min <= getattr(action, amounts.field) <= amounts.max


def _check_refused(match: Match, seat: int, action: Action, legal: Sequence[Action]) -> None:
    try:
        after, _ = match.play(seat, action)
    except RefusalError as refusal:
        _require(refusal.message and refusal.code, f"refusing {action!r} must give a reason")
        return
    # Another spelling of a legal action, such as the same steps in another order, is no fault.
    _require(
        any(match.play(seat, listed)[0].state == after.state for listed in legal),
        f"{action!r} is not in `legal`, yet it was accepted: raise `RefusalError` for it",
    )


def _check_records(codec: Codec, before: Match | None, after: Match, move: Move) -> None:
    game = after.game
    for told in move.told:
        _require(type(told.event) in game.event_types, f"{told.event!r} must be in `event_types`")
    try:
        codec.decode_move(codec.encode_move(move))
        restored = codec.decode_match(codec.encode_match(after), after.key)
        msgspec.msgpack.decode(_as_bytes(game.view(after.state, 0)), type=game.view_type)
    except (TypeError, msgspec.MsgspecError) as error:
        raise ConformanceError(
            f"a state, view or event is not of its type: {error}. {_TYPES}"
        ) from None
    _require(restored.state == after.state, "the state is not the same once stored", _TYPES)
    for seat in (None, *range(before.seats)) if before else ():
        assert before
        _require(
            any(told.reaches(seat) for told in move.told)
            or game.view(before.state, seat) == game.view(after.state, seat),
            f"the view of seat {seat} changed, yet it was told no event: tell it one",
        )


def _check_result(match: Match) -> None:
    ranks, scores = match.game.result(match.state)
    _require(len(ranks) == len(scores) == match.seats, "the result must cover each seat once")
    _require(min(ranks) == 1 and max(ranks) <= match.seats, f"the ranks {ranks} must count from 1")


def _check_replay(
    codec: Codec, start: tuple[Match, Move], moves: Sequence[Move], end: Match
) -> None:
    """A replay gives the same game, though the match is stored and read back at each move."""
    match, move = start
    for number, original in enumerate(moves):
        if original.seat is not None and isinstance(original.action, Action):
            match = codec.decode_match(codec.encode_match(match), match.key)
            match, move = _must_play(match, original.seat, original.action, "in a replay,")
        _require(
            _as_bytes(move) == _as_bytes(original), f"a replay differs at move {number}", _PURE
        )
    _require(match.state == end.state, "a replay ended in another state", _PURE)


# Scenes: they fit, their ids and keys are sound, and they can be played


def stage_of(match: Match, seat: int | None, **extras: Any) -> Stage[Any, Any]:
    """The seat's stage, with the longest names that are allowed."""
    names = [f"Player {number} ".ljust(MAX_NAME, "W") for number in range(match.seats)]
    return match.stage(seat, names, **extras)


def _check_scene(before: Match | None, match: Match, move: Move, seat: int | None) -> None:
    game = match.game
    fresh = [told.event for told in move.told if told.reaches(seat)]
    was_there = before is not None and (seat is None or seat < before.seats)
    earlier = game.view(before.state, seat) if before and was_there else None
    stage = stage_of(match, seat, fresh=fresh, before=earlier)
    lines = [line for event in fresh for line in game.narrate(event, stage.names, seat)]
    widgets = _checked_widgets(match, stage, lines)
    ids = {widget.id for widget in widgets}
    _require(stage.legal or not any(w.pick for w in widgets), f"seat {seat} must have no picks now")
    for index in range(len(fresh)):
        for motion in game.motions(stage, index):
            named = {motion.source, motion.target, *(other.id for other in motion.stand_ins)} - {""}
            named -= {
                one.id for other in motion.stand_ins if other.id in ids for one in walk(other)
            }
            _require(
                named <= ids, f"the scene must have the ids {named - ids}, which a motion names"
            )


def _check_picks(match: Match, seat: int, chance: Chance) -> None:
    """Picks at random, as a curious person would, until they make a move."""
    draft = None
    for _ in range(_PICKS_FOR_A_MOVE):
        stage = stage_of(match, seat, draft=draft)
        choices = [widget for widget in _checked_widgets(match, stage, []) if widget.pick]
        _require(choices, "there is nothing to pick: give a widget an `id` and a `pick`")
        # Mostly onwards, or a long move would be lost among its futile picks and its undoing.
        onwards = [w for w in choices if w.pick and not w.pick.futile and w.pick.key != "backspace"]
        widget = chance.choice(onwards if onwards and chance.between(0, 3) else choices)
        text = chance.choice(widget.choices or [widget.value]) if isinstance(widget, Field) else ""
        try:
            meaning = match.game.parse(stage, Picked(widget.id, text))
        except RefusalError:
            continue
        _require(meaning is not None, f"{widget.id} can be picked, so `parse` must know it")
        if isinstance(meaning, Draft):
            draft = meaning.value
        elif isinstance(meaning, Action) and not (widget.pick and widget.pick.futile):
            _must_play(match, seat, meaning, "the picked action")
            return
    raise ConformanceError(f"{_PICKS_FOR_A_MOVE} picks made no move: `parse` must give an action")


def _checked_widgets(match: Match, stage: Stage[Any, Any], lines: list[Line]) -> list[AnyWidget]:
    body, prompt = match.game.scene(stage)
    scene = Scene(page="", stamp=0, title="", body=body, log=Log(lines), prompt=prompt)
    try:
        msgspec.msgpack.decode(_as_bytes(scene), type=Scene)
    except (TypeError, msgspec.MsgspecError) as error:
        raise ConformanceError(f"the scene must be made of widgets: {error}") from None
    _require(fits(scene, _COLUMNS, _ROWS), f"the scene of seat {stage.seat} must fit 80×24")

    widgets = list(walk(body))
    ids = Counter(widget.id for widget in widgets if widget.id)
    keys = Counter(widget.pick.key for widget in widgets if widget.pick and widget.pick.key)
    for what, counts in (("ids", ids), ("keys", keys)):
        twice = [name for name, count in counts.items() if count > 1]
        _require(not twice, f"the {what} {twice} must each be used only once in a scene")
    _require(all(widget.id for widget in widgets if widget.pick), "a pickable widget needs an id")
    _require(
        all(widget.id for widget in widgets if widget.detail), "a widget with detail needs an id"
    )
    _require(
        not _ROOM_KEYS & set(keys), f"the keys {sorted(_ROOM_KEYS)} are the room's: use others"
    )
    taken = [name for name in ids if name in ("quit", "log") or name.startswith("room:")]
    _require(not taken, f"the ids {taken} are the room's: use others")
    return widgets


# Secrets: a seat is sent the same bytes in a twin game that differs only in what it may not know


def _check_start_secrets(
    match: Match, move: Move, start_anew: Callable[[], tuple[Match, Move]]
) -> None:
    for _ in range(_OTHER_DEALS):
        twin, twin_move = start_anew()
        for seat in (None, *range(match.seats)):
            _compare_events(match, move, twin, twin_move, seat)


def _check_move_secrets(
    match: Match, move: Move, after: Match, seen: Sequence[Action], chance: Chance
) -> bool:
    """Compares a move with the same in a disguised twin. Returns whether the twin differed."""
    game, disguised = match.game, False
    assert move.seat is not None and move.action is not None
    for seat in dict.fromkeys((None, move.seat, chance.below(match.seats))):
        state = game.disguise(match.state, seat, chance)
        disguised |= state != match.state
        other_key = derive_key(match.key, chance.below(2))
        twin = replace(match, state=state, key=chance.choice((match.key, other_key)))
        if state != match.state:
            same = _shown(match, seat) == _shown(twin, seat)
            _require(same, f"seat {seat} can see a secret: keep it out of `view` and `legal`")
        if seat == move.seat:
            for action in (chance.choice(seen) for _ in range(_REFUSALS_COMPARED)):
                _require(
                    _refusal(match, move.seat, action) == _refusal(twin, move.seat, action),
                    f"the answer to {action!r} gives a secret away: word it from the view",
                )
        try:
            twin_after, twin_move = twin.play(move.seat, move.action)
        except RefusalError:
            continue  # In the twin, the mover does not hold that card.
        _compare_events(after, move, twin_after, twin_move, seat)
    return disguised


def _check_no_secret_is_named(
    before: Match | None, after: Match, move: Move, chance: Chance
) -> None:
    """Searches a move's events for secrets: text that the state has only where disguises differ.

    This covers a move that turns a card, which has no twin that looks the same.
    """
    game = after.game
    for seat in (None, *range(after.seats)) if game.hidden_information else ():
        named = {text for _, text in _texts(_heard(move, seat))}
        views = [
            game.view(match.state, seat)
            for match in (before, after)
            if match and (seat or 0) < match.seats
        ]
        named -= {text for _, text in _texts(views)}
        if named:
            real = _texts(after.state)
            disguised = _texts(game.disguise(after.state, seat, chance))
            hidden = {text for _, text in real} - {text for _, text in real & disguised}
            secret = named & hidden
            if secret and before:
                secret -= _dealt_again(before, after, move, seat)
            _require(not secret, f"seat {seat} is told of the hidden {sorted(secret)}", _AUDIENCE)


def _dealt_again(before: Match, after: Match, move: Move, seat: int | None) -> set[str]:
    """What is told whatever the chance, though chance decides where it then lies hidden."""
    assert move.seat is not None and move.action is not None
    told, lying = _texts(_heard(move, seat)), _texts(after.state)
    for other in range(_OTHER_DEALS):
        twin, twin_move = replace(before, key=derive_key(other)).play(move.seat, move.action)
        told, lying = told & _texts(_heard(twin_move, seat)), lying & _texts(twin.state)
    return {text for _, text in told} - {text for _, text in lying}


def _heard(move: Move, seat: int | None) -> list[Event]:
    return [item.event for item in move.told if item.reaches(seat) and not item.event.reveals]


def _texts(record: object) -> set[tuple[object, str]]:
    """All the text in a record, each with its path."""

    def within(value: object, *path: object) -> Iterator[tuple[object, str]]:
        if isinstance(value, str):
            yield path, value
        elif isinstance(value, dict | list | tuple):
            for key, part in value.items() if isinstance(value, dict) else enumerate(value):
                yield from within(part, *path, key)

    return set(within(msgspec.to_builtins(record)))


def _shown(match: Match, seat: int | None) -> bytes:
    stage = stage_of(match, seat)
    return _as_bytes((stage, match.game.scene(stage)))


def _refusal(match: Match, seat: int, action: Action) -> tuple[str, str] | None:
    try:
        match.play(seat, action)
    except RefusalError as refusal:
        return refusal.code, refusal.message
    return None


def _compare_events(
    match: Match, move: Move, twin: Match, twin_move: Move, seat: int | None
) -> None:
    """Where two moves leave a seat with the same view, it must have been told the same."""
    if match.game.view(match.state, seat) != match.game.view(twin.state, seat):
        return
    told, twin_told = _heard(move, seat), _heard(twin_move, seat)
    _require(
        told == twin_told,
        f"seat {seat} is told {told} in one game and {twin_told} in another that looks the same",
        _AUDIENCE,
    )
