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
_CROSS = [(0.45, 0.3), (0.55, 0.3), (0.55, 0.55), (0.8, 0.62), (0.5, 0.66), (0.2, 0.62), (0.45, 0.55)]
_SUITS: dict[str, tuple[list[tuple[float, float, float]], list[list[tuple[float, float]]]]] = {
    "♦": ([], [[(0.5, 0), (0.9, 0.5), (0.5, 1), (0.1, 0.5)]]),
    "♥": ([(0.28, 0.3, 0.25), (0.72, 0.3, 0.25)], [[(0.06, 0.44), (0.94, 0.44), (0.5, 1)]]),
    "♠": ([(0.29, 0.62, 0.21), (0.71, 0.62, 0.21)], [[(0.11, 0.51), (0.5, 0), (0.89, 0.51)], _STEM]),
    "♣": ([(0.5, 0.2, 0.2), (0.2, 0.62, 0.2), (0.8, 0.62, 0.2)], [_STEM, _CROSS]),
}


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


@functools.cache
def _suit_stencil(suit: str, side: int) -> Image.Image:
    """Draws a suit large and shrinks it, as Pillow's shapes have no smooth edges and small ones run together."""
    large = 128
    stencil = Image.new("L", (large, large))
    canvas, (discs, polygons) = ImageDraw.Draw(stencil), _SUITS.get(suit, ([], []))
    for u, v, r in discs:
        canvas.ellipse([large * edge for edge in (u - r, v - r, u + r, v + r)], 255)
    for polygon in polygons:
        canvas.polygon([(large * u, large * v) for u, v in polygon], 255)
    return stencil.resize((side, side), Image.Resampling.LANCZOS)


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
            left = x + 44 * i * (place["fan"] == "right")
            top = y + round(sum(steps[:i]) * squeeze) * (place["fan"] == "down")
            self._blank(left, top, _BACK if i < pile["down"] else _PAPER)
            if i >= pile["down"]:
                (self._large_face if self.has_bars else self._small_face)(left, top, self.look["faces"][card])

    def _blank(self, x: int, y: int, fill: str | None) -> None:
        self.canvas.rounded_rectangle((x, y, x + self.width, y + self.height), 6, fill, _INK if fill else _RIM)

    def _small_face(self, x: int, y: int, face: Mapping[str, Any]) -> None:
        ink, rank = _RED if face.get("red") else _INK, face.get("rank") or face["name"][:4]
        self.canvas.text((x + 4, y + 1), rank, ink, _font(16))
        self.canvas.bitmap(
            (x + 6 + round(_font(16).getlength(rank)), y + 3), _suit_stencil(face.get("suit", ""), 18), ink
        )
        self.canvas.bitmap((x + self.width - 44, y + self.height - 46), _suit_stencil(face.get("suit", ""), 38), ink)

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
