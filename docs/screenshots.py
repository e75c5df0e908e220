"""Makes the manual's pictures, from the real window: python docs/screenshots.py [NAME]...

It needs no display. Run it on Linux, with the font Inter, where it leaves your settings alone.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QWidget

import bneditor
from bneditor.ui.runtime.application import start_application
from bneditor.ui.window.main_window import open_window

FOLDER = Path(__file__).parent / "images"
SIZE = 1366, 768


class Stage:
    """A window, and what a user does to it. Each action waits for the workers."""

    def __init__(self) -> None:
        self.window = open_window()
        self.window.showNormal()
        self.window.resize(*SIZE)
        self.session, self.parts = self.window.session, self.window.parts

    def open(self, example: str, findings: dict[str, str] | None = None) -> None:
        self.window.open(next(each.path for each in bneditor.examples() if each.name == example))
        self.settle()
        for name, state in (findings or {}).items():
            self.edit(partial(bneditor.set_finding, name=name, finding=state))

    def edit(self, change: Callable[[bneditor.Network], bneditor.Network]) -> None:
        assert self.session.edit("Edit", change)
        self.settle()

    def select(self, *names: str) -> None:
        self.session.select(self.session.network[name].id for name in names)
        self.settle()

    def run(self, title: str) -> None:
        next(each for each in self.window.menus.commands() if each.title == title).run()
        self.settle()

    def click(self, title: str) -> None:
        buttons = self.window.findChildren(QAbstractButton)
        next(each for each in buttons if each.isVisible() and each.text() == title).click()
        self.settle()

    def fit(self) -> None:
        self.parts.canvas.view.fit()
        self.settle()

    def settle(self) -> None:
        loop, quiet = QEventLoop(), 0
        while quiet < 8:
            QTimer.singleShot(100, loop.quit)
            loop.exec()
            workers = *self.session.workers, self.parts.compile.player.worker
            quiet = 0 if any(worker.jobs for worker in workers) else quiet + 1
        assert not self.window.notices.current, self.window.notices.current[0].text


def editor(stage: Stage) -> QWidget:
    stage.open("cancer-risks", {"Lung tumour": "yes"})
    stage.edit(partial(bneditor.save_scenario, name="A tumour is seen"))
    stage.edit(partial(bneditor.set_finding, name="Exposure", finding="no"))
    stage.edit(partial(bneditor.save_scenario, name="And no exposure"))
    stage.select("Smoking")
    stage.run("Edit CPT")
    return stage.window


def first_network(stage: Stage) -> QWidget:
    stage.window.resize(1000, 540)
    stage.open("lung-cancer", {"X-ray": "positive", "Bronchitis": "yes"})
    stage.edit(lambda network: replace(network, annotations=()))
    stage.fit()
    return stage.parts.canvas


def tables(stage: Stage) -> QWidget:
    stage.open("lung-cancer")
    causes = {"Bronchitis": 0.1, "Lung cancer": 0.5}
    stage.edit(lambda network: bneditor.set_noisy_or(network, "Dyspnea", causes, leak=0.05))
    stage.select("Dyspnea")
    stage.run("Edit CPT")
    return stage.parts.table


def quantities(stage: Stage) -> QWidget:
    stage.open("cost-risk")
    stage.select("Total cost")
    stage.fit()
    return stage.window


def analyses(stage: Stage) -> QWidget:
    stage.open("asia", {"dysp": "yes", "smoke": "yes"})
    stage.select("xray")
    stage.run("Diagnosis")
    stage.fit()
    return stage.window


def compilation(stage: Stage) -> QWidget:
    stage.open("asia", {"asia": "yes", "dysp": "yes"})
    stage.run("Compile tab")
    stage.run("Propagate")
    player = stage.parts.compile.player
    player.go_to_number(player.frame.timeline.spans["propagation"][7])
    stage.settle()
    return stage.parts.compile


def data(stage: Stage) -> QWidget:
    stage.window.resize(SIZE[0], 560)
    stage.open("sprinkler")
    stage.window.open(next(each.cases for each in bneditor.examples() if each.name == "sprinkler"))
    stage.settle()
    return stage.parts.data


def learning(stage: Stage) -> QWidget:
    data(stage)
    stage.parts.data.workbench.show_step("Tables")
    stage.settle()
    stage.click("Learn the tables")
    return stage.parts.data


def decisions(stage: Stage) -> QWidget:
    stage.open("three-doors-decision")
    stage.select(stage.session.network.decisions[-1])
    stage.run("Edit CPT")
    return stage.window


def time(stage: Stage) -> QWidget:
    stage.open("machine-wear")
    stage.window.resize(SIZE[0], 560)
    stage.select("Wear")
    stage.run("Time tab")
    return stage.parts.time


SCENES = {
    scene.__name__.replace("_", "-"): scene
    for scene in (
        *(editor, first_network, tables, quantities, analyses),
        *(compilation, data, learning, decisions, time),
    )
}


def with_palette(image: QImage) -> QImage:
    """In its 256 commonest colours, which takes a third of the bytes."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    colours, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    palette = colours[np.argsort(-counts)[:256]].tolist()
    return image.convertToFormat(QImage.Format.Format_Indexed8, palette)


def main(names: list[str]) -> None:
    with TemporaryDirectory() as home:
        os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
        start_application()
        for name in names or SCENES:
            stage = Stage()
            picture = SCENES[name](stage).grab().toImage()
            with_palette(picture).save(str(FOLDER / f"{name}.png"), quality=0)
            stage.window.close_without_asking()


if __name__ == "__main__":
    main(sys.argv[1:])
