"""Every game, played to its end by taps."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from support.browser import HEIGHT, WIDTH, lan_url
from support.cardc_process import CardcProcess

SHORT_GAMES = {
    "backgammon": {"option:position": "xAQAgJgAAAAAAA"},  # Four checkers each, nearly home.
    "holdem": {"option:hands": 2},
    "memory": {"option:pairs": 6},
    "pikcards": {},
    "spades": {"option:goal": 1},
    "triad": {},
    "tricks": {},
}
# They take a move back, or ask for typing.
DETOURS = {"back", "undo", "no", "raise"}
# After so many taps, Pikcards is lost the quick way.
EAGER_TAPS = 15
# WCAG 2.2 asks for 24 pixels each way. What is that narrow, as a board's points are, must be long.
LEAST_SIDE, LEAST_AREA = 24, 40 * 40


def suits_a_thumb(target):
    return (
        -0.5 <= target.x <= WIDTH - target.width + 0.5
        and -0.5 <= target.y <= HEIGHT - target.height + 0.5
        and min(target.width, target.height) >= LEAST_SIDE
        and target.width * target.height >= LEAST_AREA
    )


def play_to_the_end(phone):
    """Gives the final standings."""
    chance, meant = random.Random(0), []
    for targets in phone.decisions():
        assert [target for target in targets if not (target.futile or suits_a_thumb(target))] == []
        moves = {each.id: each for each in targets if each.is_a_move and each.id not in DETOURS}
        move = moves.get("confirm") or chance.choice(list(moves.values()))
        if len(meant) > EAGER_TAPS:
            move = moves.get("end", move)
        meant.append(move.id)
        phone.touch(move)
    assert meant and set(meant) & set(phone.picks)
    standings = phone.page.locator("#log p", has_text="Final standings")
    expect(standings).to_contain_text("Ana")
    return standings.text_content()


@pytest.mark.parametrize("game", SHORT_GAMES)
def test_a_game_is_played_against_bots(cardd, phone, game):
    phone.enter(lan_url(cardd), "Ana")
    phone.new_table(game, SHORT_GAMES[game])
    phone.press("room:fill")
    play_to_the_end(phone)
    assert [target for target in phone.look()[1] if not suits_a_thumb(target)] == []


def check_and_call(client):
    """Checks, calls, says yes to going all in, and is ready. Gives the final standings."""
    while "Final standings" not in (line := client.read_until("Choices:", "Final standings")):
        if choice := re.search(r"Ready|(?<=\()[cy](?=\))", line):
            client.type(choice[0].lower())
    return line


def test_a_link_seats_a_phone_opposite_a_terminal(cardd, phone):
    with ThreadPoolExecutor() as pool, CardcProcess("connect", cardd.address, "--name", "Bo") as bo:
        bo.type("texas", "seats 2", "bots 0", "hands 2", "create")
        link = re.search(r"http://\S+/t/\w+", bo.read_until("/t/"))[0]
        bos_standings = pool.submit(check_and_call, bo)
        phone.enter(link, "Ana")
        assert play_to_the_end(phone) in bos_standings.result()
