"""The one line in which a field's value is typed."""

from cardd.protocol.cells.canvas import Canvas, Rect, Style
from cardd.protocol.cells.controls import masked
from cardd.protocol.scene import Field
from cardd.protocol.text import clean, shorten, width

# Past any limit of the server's, which names its own; this only keeps a huge paste in one frame.
_MOST_CHARACTERS = 4000


class Editor:
    """A field's text as it is typed. `stamp` is that of the scene in which it was opened.

    While the text is `untouched` it is selected, and typing replaces it.
    """

    def __init__(self, field: Field, text: str, stamp: int) -> None:
        self.field, self.stamp = field, stamp
        self.text = "" if field.secret else clean(text)
        self.caret = len(self.text)
        self.untouched = True
        self.warning = ""

    def put_back(self, lost: str, warning: str) -> None:
        """Adds text that did not get through. The warning stands until the editor closes."""
        self._set(clean(lost if self.untouched else f"{self.text} {lost}"), "")
        self.warning = warning

    def insert(self, typed: str) -> None:
        before, after = ("", "") if self.untouched else self._halves()
        typed = typed[: _MOST_CHARACTERS - len(before + after)]
        self._set(clean(before + typed), after)

    def press(self, key: str) -> None:
        before, after = self._halves()
        match key:
            case "left":
                self._set(before[:-1], before[-1:] + after)
            case "right":
                self._set(before + after[:1], after[1:])
            case "home" | "ctrl-a":
                self._set("", self.text)
            case "end" | "ctrl-e":
                self._set(self.text, "")
            case "backspace":
                self._set(before[:-1], after)
            case "delete" | "ctrl-d":
                self._set("" if self.untouched else before, after[1:])
            case "ctrl-u":
                self._set("", after)
            case "ctrl-k":
                self._set(before, "")
            case "ctrl-w":
                self._set(before[: before.rstrip().rfind(" ") + 1], after)
            case _ if len(key) == 1:
                self.insert(key)

    def paint(self, canvas: Canvas, y: int) -> int:
        """Draws the line, scrolled so that the caret shows, and gives the caret's column."""
        columns = canvas.area.width
        label = f" {shorten(clean(self.field.label), columns // 3)}: "
        canvas.fill(Rect(0, y, columns, 1), "plate")
        canvas.put(0, y, label, Style("notice", bold=True))
        entry = Rect(width(label), y, columns - width(label) - 1, 1)
        canvas.fill(entry, "entry")
        shown = masked(self.field, self.text)
        caret = width(shown[: self.caret])
        hidden = max(0, caret - entry.width + 1)
        with canvas.clipped(entry):
            style = Style("strong", mark="cursor" if self.untouched else None)
            canvas.put(entry.x - hidden, y, shown, style)
        return entry.x + caret - hidden

    def _halves(self) -> tuple[str, str]:
        return self.text[: self.caret], self.text[self.caret :]

    def _set(self, before: str, after: str) -> None:
        self.text, self.caret, self.untouched = before + after, len(before), False
