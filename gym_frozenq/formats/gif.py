"""A streaming GIF writer that encodes only the pixels that changed."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import GifImagePlugin, Image

from gym_frozenq.formats.animations import HOLD_SECONDS, AnimationWriter, Pixels
from gym_frozenq.lake.graph import Indices

_SHORTEST_TICKS = 2  # of 10 ms; browsers play anything shorter as 100 ms


class _Patch(NamedTuple):
    """The part of a frame that differs from the one before."""

    image: Image.Image
    offset: tuple[int, int]
    transparent: int | None
    is_exact: bool = True


class GifWriter(AnimationWriter):
    """Writes a looping GIF. It is exact as long as a frame has at most 256 colours."""

    def __init__(self, path: Path, fps: float) -> None:
        super().__init__(path, fps)
        self._file = self._draft.open("wb")
        self._shown: Pixels | None = None  # the picture that the next patch goes on top of
        self._waiting: Pixels | None = None  # its duration is known only when the next one comes
        self._ticks = 0
        self._is_exact = True

    def _write(self, pixels: Pixels) -> None:
        # Times are rounded from the start of the file, so that rounding never adds up. Above
        # 50 frames a second, frames are dropped to keep the speed true.
        due = round(100 * self.n_frames / self.fps)
        if self._waiting is not None and due - self._ticks >= _SHORTEST_TICKS:
            self._encode(self._waiting, due)
        self._waiting = pixels

    def _write_ending(self) -> None:
        assert self._waiting is not None
        self._encode(self._waiting, round(100 * (self.n_frames / self.fps + HOLD_SECONDS)))
        self._file.write(b";")
        self._file.close()

    def _release(self) -> None:
        with suppress(OSError):  # a full disk has been reported already
            self._file.close()

    def _encode(self, pixels: Pixels, until_tick: int) -> None:
        # A frame that could be exact must not inherit the rounding of a richer one.
        repaint = not self._is_exact and Image.fromarray(pixels).getcolors(256) is not None
        patch = _patch(None if repaint else self._shown, pixels)
        self._is_exact = patch.is_exact and (self._is_exact or repaint)
        chunks: list[bytes] = []
        if self._shown is None:
            chunks, _ = GifImagePlugin.getheader(patch.image.copy(), info={"loop": 0})
        options = {"duration": 10 * (until_tick - self._ticks), "disposal": 1}
        if patch.transparent is not None:
            options["transparency"] = patch.transparent
        data = GifImagePlugin.getdata(
            patch.image, patch.offset, include_color_table=True, **options
        )
        self._file.write(b"".join(chunks + data))
        data.clear()  # Pillow keeps this list alive until the next garbage collection
        self._shown, self._ticks = pixels, until_tick


def _patch(before: Pixels | None, after: Pixels) -> _Patch:
    height, width, _ = after.shape
    if before is None:
        changed = np.arange(height * width)
    else:
        differs = (before != after).reshape(height, -1)
        rows = np.flatnonzero(differs.any(axis=1))
        spots = np.flatnonzero(differs[rows]) // 3
        spots = spots[np.diff(spots, prepend=-1) > 0]
        changed = (
            rows[spots // width] * width + spots % width if rows.size else np.zeros(1, np.intp)
        )
    ys, xs = np.divmod(changed, width)
    top, left = int(ys[0]), int(xs.min())
    box = after[top : ys[-1] + 1, left : xs.max() + 1]
    colours = after.reshape(-1, 3).take(changed, axis=0)
    has_gaps = len(changed) < box.size // 3

    # Unchanged pixels take one palette entry as "transparent". When that is the entry that a
    # picture of 256 colours cannot spare, the whole box is drawn instead.
    palette, indices = _exact_palette(colours)
    if len(palette) == 256 and has_gaps:
        all_colours, all_indices = _exact_palette(box.reshape(-1, 3))
        if len(all_colours) == 256:
            return _Patch(
                _image(all_indices.reshape(box.shape[:2]), all_colours), (left, top), None
            )
    is_exact = len(palette) <= 256 - has_gaps
    if not is_exact:
        palette, indices = _reduced_palette(palette, indices, 256 - has_gaps)
    canvas = np.full(box.shape[:2], len(palette) % 256, np.uint8)
    canvas[ys - top, xs - left] = indices
    image = _image(canvas, np.concatenate([palette, palette[: int(has_gaps)]]))
    return _Patch(image, (left, top), len(palette) if has_gaps else None, is_exact)


def _exact_palette(colours: Pixels) -> tuple[Pixels, Indices]:
    """Returns the distinct colours, and each pixel's place among them."""
    packed = np.zeros((len(colours), 4), np.uint8)
    for channel in range(3):
        packed[:, channel] = colours[:, channel]
    codes = packed.view(np.uint32).ravel()
    ordered = np.sort(codes)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    return distinct.view(np.uint8).reshape(-1, 4)[:, :3], distinct.searchsorted(codes)


def _reduced_palette(palette: Pixels, indices: Indices, room: int) -> tuple[Pixels, Indices]:
    """Keeps the commonest colours exact, so flat areas do not flicker, and merges the others."""
    by_use = np.argsort(-np.bincount(indices), kind="stable")
    common, rare = by_use[: room // 2], by_use[room // 2 :]
    # The better method would take seconds over a photograph's colours.
    method = Image.Quantize.MAXCOVERAGE if len(rare) < 5000 else Image.Quantize.FASTOCTREE
    merged = Image.fromarray(palette[rare][None]).quantize(room - len(common), method)
    new_place = np.empty(len(palette), np.intp)
    new_place[common] = np.arange(len(common))
    new_place[rare] = len(common) + np.asarray(merged, np.intp)[0]
    blends = np.array(merged.getpalette(), np.uint8).reshape(-1, 3)[: room - len(common)]
    return np.concatenate([palette[common], blends]), new_place[indices]


def _image(indices: Indices, palette: Pixels) -> Image.Image:
    image = Image.fromarray(indices.astype(np.uint8, copy=False))
    image.putpalette(palette.tobytes())
    return image
