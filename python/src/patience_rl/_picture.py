"""Draws any game's layout with Pillow. It knows no rule."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

# Both are multiples of 16, which video encoders want.
_SIZE = (640, 480)
_MARGIN, _LABEL = 12, 16
_FELT, _PAPER, _BACK, _RIM, _INK, _RED = "#17603f", "#fdfbf5", "#2c4f99", "#7fb59b", "#16181d", "#c8202b"

# Pillow's own font has no suits. Each is discs (x, y, radius) and polygons in a square of side 1.
_STEM = [(0.5, 0.5), (0.66, 1), (0.34, 1)]
_SUITS: dict[str, tuple[list[tuple[float, float, float]], list[list[tuple[float, float]]]]] = {
    "♦": ([], [[(0.5, 0), (0.9, 0.5), (0.5, 1), (0.1, 0.5)]]),
    "♥": ([(0.28, 0.3, 0.25), (0.72, 0.3, 0.25)], [[(0.06, 0.44), (0.94, 0.44), (0.5, 1)]]),
    "♠": ([(0.28, 0.6, 0.22), (0.72, 0.6, 0.22)], [[(0.09, 0.48), (0.5, 0), (0.91, 0.48)], _STEM]),
    "♣": ([(0.5, 0.24, 0.22), (0.25, 0.6, 0.22), (0.75, 0.6, 0.22)], [_STEM]),
}


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def draw_table(look: Mapping[str, Any], piles: Sequence[Mapping[str, Any]] | None, text: str) -> NDArray[np.uint8]:
    """Returns a picture of the piles, or of the text if the game has no layout."""
    image = Image.new("RGB", _SIZE, _FELT)
    painter = _Painter(ImageDraw.Draw(image), look)
    if not piles:
        painter.canvas.text((_MARGIN, _MARGIN), text, _PAPER, _font(14))
    for place, pile in zip(look["places"] or [], piles or [], strict=True):
        painter.pile(place, pile)
    return np.array(image)


class _Painter:
    def __init__(self, canvas: ImageDraw.ImageDraw, look: Mapping[str, Any]) -> None:
        self.canvas, self.look = canvas, look
        self.has_bars = bool(look.get("lines"))
        columns, self.height = (4, 204) if self.has_bars else (7, 100)
        self.pitch = (_SIZE[0] - _MARGIN) // columns
        self.width = self.pitch - _MARGIN

    def pile(self, place: Mapping[str, Any], pile: Mapping[str, Any]) -> None:
        x = _MARGIN + place["column"] * self.pitch
        y = _MARGIN + _LABEL + place["row"] * (self.height + _MARGIN + _LABEL)
        self.canvas.text(
            (x, y - _LABEL), self._cut(f"{place['name']}: {pile['size']}", 11, self.pitch), _PAPER, _font(11)
        )
        cards = pile["cards"] or []
        self._blank(x, y, _BACK if pile["size"] and not cards else None)
        steps = [9 if i < pile["down"] else 22 for i in range(len(cards) - 1)]
        squeeze = min(1, (_SIZE[1] - _MARGIN - y - self.height) / max(sum(steps), 1))
        for i, card in enumerate(cards):
            left = x + 32 * i * (place["fan"] == "right")
            top = y + round(sum(steps[:i]) * squeeze) * (place["fan"] == "down")
            self._blank(left, top, _BACK if i < pile["down"] else _PAPER)
            if i >= pile["down"]:
                (self._large_face if self.has_bars else self._small_face)(left, top, self.look["faces"][card])

    def _blank(self, x: int, y: int, fill: str | None) -> None:
        self.canvas.rounded_rectangle((x, y, x + self.width, y + self.height), 6, fill, _INK if fill else _RIM)

    def _small_face(self, x: int, y: int, face: Mapping[str, Any]) -> None:
        ink, rank = _RED if face.get("red") else _INK, face.get("rank") or face["name"][:4]
        self.canvas.text((x + 4, y + 1), rank, ink, _font(16))
        self._suit(face.get("suit", ""), x + 6 + _font(16).getlength(rank), y + 5, 12, ink)
        self._suit(face.get("suit", ""), x + self.width - 44, y + self.height - 46, 38, ink)

    def _suit(self, suit: str, x: float, y: float, side: int, ink: str) -> None:
        discs, polygons = _SUITS.get(suit, ([], []))
        for u, v, r in discs:
            self.canvas.ellipse((x + (u - r) * side, y + (v - r) * side, x + (u + r) * side, y + (v + r) * side), ink)
        for polygon in polygons:
            self.canvas.polygon([(x + u * side, y + v * side) for u, v in polygon], ink)

    def _large_face(self, x: int, y: int, face: Mapping[str, Any]) -> None:
        most_bars, bar_height = 8, 20
        self.canvas.text((x + 5, y + 5), self._cut(face["name"], 13, self.width - 8), _INK, _font(13))
        bars = [self.look["lines"][index] for index in face.get("lines", [])]
        if len(bars) > most_bars:
            bars[most_bars - 1 :] = [{"name": f"and {len(bars) - most_bars + 1} more", "colour": _PAPER, "ink": _INK}]
        for i, bar in enumerate(bars):
            top = y + self.height - 6 - bar_height * (len(bars) - i)
            self.canvas.rectangle((x + 1, top, x + self.width - 1, top + bar_height), bar["colour"])
            self.canvas.text((x + 5, top + 3), self._cut(bar["name"], 11, self.width - 8), bar["ink"], _font(11))

    @staticmethod
    def _cut(text: str, size: int, width: int) -> str:
        while _font(size).getlength(text) > width:
            text = text[:-2] + "…"
        return text
