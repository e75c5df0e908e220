"""Writes steps to files. Only PNG and PDF load Qt, and nothing here needs a display."""

import io
import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from bneditor.drawing.colours import LIGHT, Colours
from bneditor.drawing.picture import Picture
from bneditor.drawing.stages.layout import Layouts
from bneditor.drawing.stages.scenes import scene_picture
from bneditor.drawing.stages.slides import slides, steps_among
from bneditor.drawing.stages.tikz import to_tikz
from bneditor.errors import ModelError
from bneditor.export.picture_files import save_picture
from bneditor.formats.storage import write_atomically
from bneditor.job import Job
from bneditor.teaching.timeline import Timeline


def save_slides(
    timeline: Timeline,
    path: str | os.PathLike[str],
    numbers: Sequence[int] | str | None = None,
    *,
    selected: Sequence[str] = (),
    colours: Colours = LIGHT,
    job: Job | None = None,
) -> list[Path]:
    """Save steps as a PDF with bookmarks, or as an SVG or PNG file each, and return the files.

    `numbers` are indices into the timeline, or a text such as "3-9, 12" that counts from 1.
    """
    every = range(len(timeline))
    if isinstance(numbers, str):
        numbers = steps_among(numbers, every)
    numbers = every if numbers is None else numbers
    if not len(numbers):
        raise ModelError("Choose at least one step.")
    pictures = slides(timeline, numbers, selected=selected, colours=colours, job=job)
    paths = slide_paths(Path(path), len(numbers))
    if Path(path).suffix.lower() == ".pdf":
        write_atomically(Path(path), _bookmarked_pdf(timeline, numbers, pictures))
    else:
        for picture, each in zip(pictures, paths, strict=True):
            save_picture(picture, each)
    return paths


def _bookmarked_pdf(
    timeline: Timeline, numbers: Sequence[int], pictures: Iterator[Picture]
) -> bytes:
    from pypdf import PdfWriter  # Qt writes no outline.

    from bneditor.export.images import to_pdf

    titles = []

    def noted(picture: Picture) -> Picture:
        titles.append(picture.title)
        return picture

    writer = PdfWriter(clone_from=io.BytesIO(to_pdf(map(noted, pictures))))
    stages = [timeline.lesson.stages[timeline.locate(number)[0]] for number in numbers]
    for stage, group in groupby(range(len(numbers)), stages.__getitem__):
        pages = list(group)
        parent = writer.add_outline_item(title=stage, page_number=pages[0], is_open=False)
        for page in pages:
            title = f"{numbers[page] % len(timeline) + 1}. {titles[page]}"
            writer.add_outline_item(title=title, page_number=page, parent=parent)
    writer.add_metadata({"/Title": timeline.model.name or timeline.lesson.title})
    writer.page_mode = "/UseOutlines"
    writer.write(written := io.BytesIO())
    return written.getvalue()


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
