"""Asks where slides, graphs and marks should go, and writes them in the background."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bneditor.drawing.picture import Picture
from bneditor.drawing.stages.slides import require_few_slides, slides
from bneditor.errors import Error
from bneditor.export.images import copy_picture
from bneditor.export.page import LESSON_NOTICE
from bneditor.export.slides import save_graph, save_slides, slide_paths
from bneditor.job import Job
from bneditor.text import counted
from bneditor.ui.compile.frames import Frame
from bneditor.ui.compile.player import Player
from bneditor.ui.compile.step_chooser import StepChooser
from bneditor.ui.session import Session
from bneditor.ui.widgets.file_dialogs import (
    CSV,
    PICTURES,
    Writer,
    ask_and_export,
    choose_folder,
    document_folder,
    document_name,
)
from bneditor.ui.widgets.print_dialog import ask_and_print

_SLIDES = {"PDF (*.pdf)": ".pdf", **PICTURES}
_GRAPHS = {"TikZ (*.tex)": ".tex", **_SLIDES}


class Exports:
    """Slides are light, as projectors and printers want them, and free of the selection."""

    def __init__(self, session: Session, player: Player, parent: QWidget) -> None:
        self._session, self._player, self._parent = session, player, parent

    def possible(self) -> bool:
        frame = self._player.frame
        return bool(frame and self._parent.isVisible() and not (self._player.stale or frame.asking))

    def step(self) -> None:
        self._slides(f"step {self._frame.number + 1}", [self._frame.number], _subject(self._frame))

    def stage(self) -> None:
        stage = self._frame.step.stage
        self._slides(stage, self._frame.timeline.spans[stage])

    def summary(self) -> None:
        self._slides("stages", list(map(self._frame.timeline.summary, self._frame.timeline.spans)))

    def everything(self) -> None:
        self._slides("slides", range(len(self._frame.timeline)))

    def some(self) -> None:
        StepChooser(self._parent, self._frame.timeline, partial(self._slides, "slides")).open()

    def graph(self) -> None:
        frame = self._frame

        def write(path: Path, job: Job) -> str:
            timeline = frame.request.timeline(job)
            save_graph(timeline, path, frame.number, selected=_subject(frame), job=job)
            return f"Saved {path.name}."

        self._choose(frame.step.stage, _GRAPHS, write)

    def lesson_page(self) -> None:
        self._page(None)

    def stage_page(self) -> None:
        self._page(self._frame.step.stage)

    def marks(self) -> None:
        """Mark a folder of students' networks, with the open one as the rubric."""
        session = self._session
        rubric, own = session.network, session.document.path

        def write(folder: Path, path: Path, job: Job) -> str:
            from bneditor.teaching.marks import mark_networks

            marks = mark_networks(folder, rubric, skip=own, job=job)
            marks.save(path)
            return f"{marks.result().sentence} Saved {path.name}."

        choose_folder(
            self._parent,
            "The folder of students’ networks",
            document_folder(session),
            lambda folder: self._choose("marks", CSV, partial(write, folder)),
        )

    def copy(self) -> None:
        self._session.background.submit(self.copy, self._drawing(), copy_picture)

    def print(self) -> None:
        ask_and_print(self._parent, self._session, self._drawing())

    def _drawing(self) -> Callable[[Job], Picture]:
        request, number, subject = self._frame.request, self._frame.number, _subject(self._frame)
        return lambda job: next(slides(request.timeline(job), [number], selected=subject, job=job))

    @property
    def _frame(self) -> Frame:
        assert self._player.frame is not None
        return self._player.frame

    def _slides(self, what: str, numbers: Sequence[int], subject: Sequence[str] = ()) -> None:
        request = self._frame.request

        def write(path: Path, job: Job) -> str:
            # The dialog has asked about the name that was typed, but not about numbered ones.
            taken = [
                each for each in slide_paths(path, len(numbers)) if each != path and each.exists()
            ]
            if taken:
                return f"Nothing was saved: {taken[0].name} is there already. Choose another name."
            paths = save_slides(request.timeline(job), path, numbers, selected=subject, job=job)
            names = f"{paths[0].name} to {paths[-1].name}" if paths[1:] else paths[0].name
            return f"Saved {counted(len(numbers), 'slide')} as {names}."

        try:
            require_few_slides(len(numbers))
        except Error as refusal:
            self._session.noticed.emit(str(refusal))
        else:
            self._choose(what, _SLIDES, write)

    def _page(self, stage: str | None) -> None:
        request = self._frame.request

        def write(path: Path, job: Job) -> str:
            from bneditor.export.page.lesson import save_lesson  # The window opens without numba.

            save_lesson(request.timeline(job), path, stage=stage, job=job)
            return f"Published “{path.name}”. {LESSON_NOTICE}"

        self._choose(stage or "lesson", {"Web page (*.html)": ".html"}, write)

    def _choose(self, what: str, kinds: dict[str, str], write: Writer) -> None:
        name = f"{document_name(self._session)} {what}"
        ask_and_export(self._parent, self._session, name, kinds, write)


def _subject(frame: Frame) -> list[str]:
    """A step about a selected node is exported alone as it is shown."""
    return [frame.step.subject] if frame.step.subject else []
