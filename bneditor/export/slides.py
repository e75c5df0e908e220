"""Writes steps to files. Only PNG and PDF load Qt, and nothing here needs a display."""

import os
from collections.abc import Sequence
from pathlib import Path

from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.stages.layout import Layouts
from bneditor.drawing.stages.scenes import scene_picture
from bneditor.drawing.stages.slides import slides
from bneditor.drawing.stages.tikz import to_tikz
from bneditor.export.picture_files import save_picture
from bneditor.formats.storage import write_atomically
from bneditor.job import Job
from bneditor.teaching.timeline import Timeline


def save_slides(
    timeline: Timeline,
    path: str | os.PathLike[str],
    numbers: Sequence[int] | None = None,
    *,
    selected: Sequence[str] = (),
    colours: Colours = LIGHT,
    job: Job | None = None,
) -> list[Path]:
    """Some steps or all, as one PDF, or as a numbered SVG or PNG file each. Returns the files."""
    pictures = slides(timeline, numbers, selected=selected, colours=colours, job=job)
    paths = slide_paths(Path(path), len(timeline if numbers is None else numbers))
    if Path(path).suffix.lower() == ".pdf":
        from bneditor.export.images import to_pdf

        write_atomically(Path(path), to_pdf(pictures))
    else:
        for picture, each in zip(pictures, paths, strict=True):
            save_picture(picture, each)
    return paths


def slide_paths(path: Path, count: int) -> list[Path]:
    if count == 1 or path.suffix.lower() == ".pdf":
        return [path]
    digits = len(str(count))
    return [path.with_stem(f"{path.stem}-{number:0{digits}}") for number in range(1, count + 1)]


def save_graph(
    timeline: Timeline,
    path: str | os.PathLike[str],
    number: int,
    *,
    selected: Sequence[str] = (),
    colours: Colours = LIGHT,
    job: Job | None = None,
) -> None:
    """The whole graph of one step, without its words or tables: .svg, .png, .pdf, or .tex."""
    scene, layouts = timeline.step(number, selected, job).scene, Layouts(timeline.material)
    if Path(path).suffix.lower() == ".tex":
        write_atomically(Path(path), to_tikz(scene, layouts).encode())
    else:
        save_picture(scene_picture(scene, layouts, colours, timeline.variables(selected)), path)
