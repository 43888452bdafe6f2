"""Studying one's games: a review's figures, a mistake on the board, and progress with its quiz."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import trio

from cardd.core.game import Action, Draft, Picked, Stage, Verdict
from cardd.core.match import AnyGame
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Chart,
    Column,
    Field,
    Row,
    Scene,
    Series,
    Text,
)
from cardd.server.history import review
from cardd.server.history.progress import Blunder, Progress, Studied
from cardd.server.history.review import PR_MEANS, Graph, is_mistake, show_rating, tell
from cardd.server.history.stored_game import THREADS
from cardd.server.pages.page import BACK, Navigator, Page, button, find_widget, table_of
from cardd.server.pages.preferences import Preferences
from cardd.server.pages.table_menu import TYPE

_MOST_POINTS = 1000
_VALUES_IN_WORDS = 12
_ROW_KEYS = "abcdefghij"
_QUIZ = button("quiz", "Quiz", "z", "Play your blunders again.", "good")
_NEXT = button("quiz", "Next", "enter", tone="good")
_LATER = button("later", "Later", ">", "Go on to another.")


def performance(names: Sequence[str], verdicts: Sequence[Verdict]) -> list[AnyWidget]:
    """The players' ratings and luck, and the graph of the game, as far as its review has them."""
    parts: list[AnyWidget] = []
    if rows := review.performance_table(names, verdicts):
        parts += [table_of(rows, 0), Text(PR_MEANS, "quiet"), Text("")]
    if len((graph := Graph.of(names, verdicts)).values) > 1:
        parts += _chart(graph, names[0], "Turn")
    return parts


def _chart(graph: Graph, name: str, label: str) -> list[AnyWidget]:
    said = ", ".join(f"{value:g}" for value in graph.thinned(_VALUES_IN_WORDS))
    line = Series(name, graph.thinned(_MOST_POINTS))
    return [Text(graph.title, "strong"), Chart([line], label, 1, words=said), Text("")]


def show_mistake(game: AnyGame, stage: Stage[Any, Any], slip: Verdict, better: bool) -> AnyWidget:
    """The table with the choice that was made marked on it, or else the `better` one."""
    choices = [
        button("made", "Chosen", "c", "Mark it on the board.", "bad"),
        button("better", "Better", "b", "Mark it on the board.", "good"),
    ]
    choices[better].mark = "chosen"
    return Column([game.show_choice(stage, slip.best if better else slip.made), Row(choices)])


class _Question:
    """A blunder that is asked again. `answer` is the verdict on the new try."""

    def __init__(self, game: AnyGame, match: Studied, blunder: Blunder) -> None:
        self.blunder, self.room = blunder, match.room
        self.answer: Verdict | None = None
        self.shows_better = False
        self._game, self._names = game, match.names
        self._state = game.state_at(blunder.verdict.position)
        self._draft: Any = None

    def stage(self) -> Stage[Any, Any]:
        game, state, seat = self._game, self._state, self.blunder.verdict.seat
        legal, ranges = game.legal(state, seat), game.ranges(state, seat)
        return Stage(
            seat, game.view(state, seat), legal, ranges, (), self._names, draft=self._draft
        )

    async def enter(self, entry: Picked | str) -> bool:
        """Takes a step towards the answer, or the answer. False if the game makes nothing of it."""
        meaning = self._game.parse(self.stage(), entry)
        if isinstance(meaning, Draft):
            self._draft = meaning.value
        elif isinstance(meaning, Action):
            judge = self._game.judge
            self.answer = await trio.to_thread.run_sync(
                judge, self._state, meaning, limiter=THREADS
            )
            self.shows_better = True
        return meaning is not None


class ProgressPage(Page):
    """The reader's performance over time in one game, or a question of the quiz on their blunders.

    Their games are reviewed when they first come here, while the page fills.
    """

    def __init__(self, screen: Navigator, game: AnyGame, progress: Progress) -> None:
        super().__init__(screen)
        self._game, self._progress = game, progress
        self._question: _Question | None = None
        self._asked = 0
        self._reviewing = review.in_background(self._catch_up)

    @classmethod
    async def load(cls, screen: Navigator, game: AnyGame) -> Self:
        if not review.can_show_mistakes(game):
            raise RefusalError(f"A game of {game.title} cannot be studied.", Code.NOT_ALLOWED)
        liked = Preferences(screen.client, game)
        await liked.load()
        return cls(screen, liked.game, await Progress.load(screen.client, game))

    async def _catch_up(self) -> None:
        while self._progress.waiting:
            await self._progress.review_next()
            await trio.lowlevel.checkpoint_if_cancelled()
            if not self._question:
                self.screen.show()

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        if overlay == _QUIZ.id:
            self._ask()

    def close(self) -> None:
        self._reviewing.cancel()

    def _ask(self) -> None:
        unsolved = self._progress.unsolved()
        self._question = _Question(self._game, *unsolved[0]) if unsolved else None
        self._asked += 1

    def draw(self) -> Scene:
        address, left = f"progress/{self._game.name}", len(self._progress.unsolved())
        if question := self._question:
            body, prompt, menu = self._draw_question(question)
            return Scene(
                page=f"{address}/{_QUIZ.id}",
                stamp=self._asked,
                title=f"Quiz · from table {question.room} · {left:,} to solve",
                body=body,
                prompt=prompt,
                menu=[*menu, BACK],
            )
        prompt = f"Blunders to try again in the quiz: {left:,}." if left else "No blunder is left."
        if waiting := len(self._progress.waiting):
            prompt = f"Reviewing your games: {waiting:,} to go…"
        return Scene(
            page=address,
            stamp=0,
            title=f"Progress · {self._game.title} · {self.player}",
            body=self._overview(),
            prompt=prompt,
            menu=[*[_QUIZ] * bool(left), BACK],
            scrolls=True,
        )

    def _overview(self) -> AnyWidget:
        rated = [one for one in self._progress.matches if one.performance.rating() is not None]
        if not rated:
            return Text("None of your games has been reviewed yet.", "quiet")
        ratings = [round(match.performance.rating() or 0, 1) for match in rated]
        chart = _chart(Graph("Your PR over time", ratings, False), "PR", "Match") * (len(rated) > 1)
        kinds = sorted({kind for match in rated for kind in match.performance.decisions})
        rows: list[list[str | Button]] = [["Table", "PR", *map(str.capitalize, kinds), "Luck"]]
        for key, match in zip(_ROW_KEYS, reversed(rated), strict=False):
            replay = button(f"replay/{match.room}", match.room, key, "Replay it.")
            figures = (show_rating(match.performance.rating(kind)) for kind in (None, *kinds))
            rows.append([replay, *figures, f"{match.performance.luck:+.2f}"])
        return Column([*chart, table_of(rows, 0), Text(""), Text(PR_MEANS, "quiet")], "start")

    def _draw_question(self, question: _Question) -> tuple[AnyWidget, str, list[Button | Field]]:
        stage, answer, then = question.stage(), question.answer, question.blunder.verdict
        if answer is None:
            body, prompt = self._game.scene(stage)
            return body, prompt, [TYPE, _LATER]
        if is_mistake(answer):
            body = show_mistake(self._game, stage, answer, question.shows_better)
            return body, f"Not yet. {tell(answer)}", [_NEXT]
        body = self._game.show_choice(stage, answer.made)
        return body, f"Right! In the game, {then.made} cost you {then.cost:.3f}.", [_NEXT]

    async def pick(self, picked: Picked, stamp: int) -> bool:
        question = self._question
        if picked.widget == BACK.id and question:
            self._question = None
        elif picked.widget == _QUIZ.id:
            self._ask()
        elif question is None:
            await self.screen.open("history" if picked.widget == BACK.id else picked.widget)
        elif stamp != self._asked:
            raise RefusalError("That choice came too late.", Code.STALE)
        elif question.answer:
            question.shows_better = picked.widget == "better"
        elif picked.widget == _LATER.id:
            await self._note(question.blunder, solved=False)
            self._ask()
        elif picked.widget == TYPE.id:
            await self.typed(picked.text)
        else:
            await self._enter(question, picked)
        return False

    async def typed(self, text: str) -> bool:
        question, at_hand = self._question, find_widget(text, self.screen.scene.menu)
        if question and not (question.answer or at_hand) and await self._enter(question, text):
            return False
        return await super().typed(text)

    async def _enter(self, question: _Question, entry: Picked | str) -> bool:
        understood = await question.enter(entry)
        if question.answer:
            await self._note(question.blunder, solved=not is_mistake(question.answer))
        return understood

    async def _note(self, blunder: Blunder, solved: bool) -> None:
        blunder.solved, blunder.missed = solved, blunder.missed + (not solved)
        await self._progress.save()
