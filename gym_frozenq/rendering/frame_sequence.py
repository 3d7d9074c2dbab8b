"""Pictures that share one colour scale: side by side, one after another, or both."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gym_frozenq.rendering.arrangement import marks_of
from gym_frozenq.rendering.cells import Shading, shading_of
from gym_frozenq.rendering.painter import Painter
from gym_frozenq.rendering.scales import Scales
from gym_frozenq.rendering.scene import CellTables, Frame, Scene
from gym_frozenq.rendering.views import Marks

SLIDE = 16 / 9


class Picture(NamedTuple):
    """A scene with its colours, ready to be drawn as pixels or as vectors."""

    scene: Scene
    shading: Shading | None


class FrameSequence:
    """A series of scenes, kept until the scale that suits them all is known."""

    def __init__(self) -> None:
        self.scenes: list[tuple[Scene, Marks | None]] = []

    def add(self, scene: Scene) -> None:
        """Notes a scene as it is now. The tables behind it may change afterwards."""
        marks = marks_of(scene)
        if scene.overlay and (tables := scene.overlay.tables):
            # The marks are all that is drawn, and on a large lake far smaller than the tables.
            empty = CellTables(
                np.empty((0, 0)),
                kind=tables.kind,
                discount=tables.discount,
                looks_ahead=tables.looks_ahead,
            )
            scene = scene._replace(overlay=scene.overlay._replace(tables=empty))
        self.scenes.append((scene, marks))


def pictures_by_frame(sequences: Sequence[FrameSequence]) -> Iterator[list[Picture]]:
    """Yields, for each frame, a picture from each sequence. A short one repeats its last."""
    scales = Scales()
    series = [[marks for _, marks in sequence.scenes if marks] for sequence in sequences]
    scales.share([each for each in series if each])
    for moment in range(max(len(sequence.scenes) for sequence in sequences)):
        scenes = [sequence.scenes[min(moment, len(sequence.scenes) - 1)] for sequence in sequences]
        yield [Picture(scene, shading_of(marks, scales)) for scene, marks in scenes]


def frames_of(sequences: Sequence[FrameSequence]) -> Iterator[Frame]:
    """Yields the sequences as pixels, side by side."""
    painters = [Painter() for _ in sequences]
    for pictures in pictures_by_frame(sequences):
        frames = [painter.paint(*each) for painter, each in zip(painters, pictures, strict=True)]
        yield frames[0] if len(frames) == 1 else _joined(frames)


def _joined(frames: list[Frame]) -> Frame:
    height, width = (max(frame.shape[axis] for frame in frames) for axis in (0, 1))
    corners, size = in_grid(len(frames), width, height)
    sheet = np.empty((size[1], size[0], 3), np.uint8)
    sheet[0] = frames[0][0, 0]
    sheet[1:] = sheet[0]
    for frame, (x, y) in zip(frames, corners, strict=True):
        sheet[y : y + len(frame), x : x + frame.shape[1]] = frame
    return sheet


def in_grid(
    count: int, width: int, height: int, aspect: float = SLIDE
) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Places panels so that they are largest on a page. Returns their corners, and the size."""
    columns = min(
        range(1, count + 1), key=lambda n: max(n * width / aspect, math.ceil(count / n) * height)
    )
    corners = [(number % columns * width, number // columns * height) for number in range(count)]
    return corners, (columns * width, math.ceil(count / columns) * height)
