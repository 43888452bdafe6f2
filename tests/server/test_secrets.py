"""No byte that is sent to a seat or a spectator depends on a hidden card.

One game is played twice. The second time, every card that the watched clients never get to see is
another, and their streams must be the same to the byte.
"""

import pytest

from cardd.core.chance import Chance
from support.startup.seeding import start_seeding
from support.wire import serving


async def play(folder, monkeypatch, swap, scenes):
    """Ana and Cy reach a showdown after Bo has folded. Gives what Ana and a spectator were sent."""
    folder.mkdir()
    start_seeding("the same for each game", folder)
    sample = Chance.sample

    def deal(self, items, count):
        deck = sample(self, items, len(items))
        for one, other in swap(deck):
            deck[one], deck[other] = deck[other], deck[one]
        return deck[:count]

    with monkeypatch.context() as patch:
        patch.setattr(Chance, "sample", deal)
        async with serving(folder) as server:
            code, ana, bo, cy = await server.table(
                "ana", "bo", "cy", game="holdem", options={"hands": 1}, clock=False
            )
            cards = {"bo": hole_cards(bo), "cy": hole_cards(cy)}
            streams = [ana.received]
            watched = {}

            async def rejoin():
                for name in ("ana", "spectator"):
                    if name in watched:
                        await watched[name].sync()
                    watched[name] = await server.player(name, scenes=scenes)
                    await watched[name].do("join", room=code, watch=True, since=0)
                    streams.append(watched[name].received)

            await rejoin()
            for moves in range(100):
                await bo.sync(), await cy.sync()
                if cy.update["status"] == "over":
                    break
                if moves == 4:
                    await rejoin()
                await watched["ana"].refused("act", room=code, turn=99, action={"do": "call"})
                await take_turn(code, watched["ana"], bo, cy)
            await rejoin()
            return [bytes(stream) for stream in streams], cards


def hole_cards(player):
    return next(event["cards"] for event in player.update["events"] if "cards" in event)


async def take_turn(code, ana, bo, cy):
    if bo.update["legal"]:
        return await bo.act(do="fold")
    if cy.update["legal"]:
        return await cy.act(**next(a for a in cy.update["legal"] if a["do"] in ("check", "call")))
    await ana.sync()
    turn = ana.scene["stamp"] if ana.scene else ana.update["turn"]
    await ana.refused("act", room=code, turn=turn, action={"do": "raise", "to": 1})
    if (await ana.ask("act", room=code, turn=turn, action={"do": "check"}))["type"] == "error":
        await ana.do("act", room=code, turn=turn, action={"do": "call"})
    return await ana.sync()


# The clock stands still, or the lobby's periodic refresh would fall at another place in each game.
@pytest.mark.parametrize("scenes", [False, True])
async def test_a_folded_hand_changes_no_byte(tmp_path, monkeypatch, mock_clock, scenes):
    first, cards = await play(tmp_path / "first", monkeypatch, lambda deck: [], scenes)

    def swapping(player):
        return lambda deck: [(deck.index(card), -n) for n, card in enumerate(cards[player], 1)]

    folded, other_cards = await play(tmp_path / "folded", monkeypatch, swapping("bo"), scenes)
    assert other_cards["bo"] != cards["bo"]
    assert folded == first

    # The check can fail: a hand that is shown changes the streams, but only those that reach it.
    shown, _ = await play(tmp_path / "shown", monkeypatch, swapping("cy"), scenes)
    assert [one == other for one, other in zip(shown, first, strict=True)] == [True] * 3 + [
        False
    ] * 4
