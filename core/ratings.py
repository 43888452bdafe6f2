"""Ratings, by the Plackett–Luce model of openskill."""

from collections.abc import Sequence
from typing import NamedTuple

from openskill.models import PlackettLuce

_MODEL = PlackettLuce()
_FIRST_RATING, _POINTS_PER_UNIT = 1000, 40


class Skill(NamedTuple):
    """An estimate of a player's strength, and its uncertainty."""

    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @property
    def rating(self) -> int:
        """A cautious estimate, so that one lucky game does not lead the board."""
        return round(_FIRST_RATING + _POINTS_PER_UNIT * (self.mu - 3 * self.sigma))


def rate(skills: Sequence[Skill], ranks: Sequence[float]) -> list[Skill]:
    """The skills after a game with these ranks."""
    return [skill for (skill,) in rate_teams([[skill] for skill in skills], ranks)]


def rate_teams(teams: Sequence[Sequence[Skill]], ranks: Sequence[float]) -> list[list[Skill]]:
    before = [[_MODEL.rating(*skill) for skill in team] for team in teams]
    after = _MODEL.rate(before, ranks=list(ranks))
    return [[Skill(player.mu, player.sigma) for player in team] for team in after]
