"""PyInstaller's recipe, which build.py runs. It takes in whatever the installed wheel holds."""

import sys
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImageReader

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
sys.path.append(str(HERE))

import file_types  # noqa: E402
import notices  # noqa: E402
import trimming  # noqa: E402


def make_icon():
    """In this system's format. On Linux the launcher brings the SVG itself."""
    extension = {"win32": "ico", "darwin": "icns"}.get(sys.platform)
    if extension is None:
        return None
    icon = str(WORK / f"bneditor.{extension}")
    drawing = QImageReader(str(files("bneditor.resources") / "icons" / "bneditor.svg"))
    if not drawing.read().save(icon):
        sys.exit(f"The icon can't be made: {drawing.errorString()}")
    return icon


def program(name, console):
    return EXE(archive, found.scripts, name=name, console=console, icon=icon, exclude_binaries=True)


found = Analysis(
    [str(HERE / "entry.py")],
    # Commands and public names are imported by name, which PyInstaller can't follow.
    # The icons' font is found in qtawesome's folder, though nothing imports it.
    hiddenimports=[*collect_submodules("bneditor", on_error="raise"), "qtawesome"],
    # Some libraries look their own version up.
    datas=collect_data_files("bneditor") + copy_metadata("bneditor", recursive=True),
    excludes=trimming.UNUSED_MODULES,
    # The kernels' cache reads our sources. frozendict's licence asks that it can be replaced.
    module_collection_mode={"bneditor": "pyz+py", "frozendict": "py"},
)
trimming.trim(found)
licences = notices.gather([*found.pure, *found.scripts, *found.binaries, *found.datas], WORK)
archive, icon = PYZ(found.pure), make_icon()

# On Windows a program either has a console or can't print, so there is one of each.
programs = [program("bneditor", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("bneditor-window", console=False))
folder = COLLECT(*programs, found.binaries, found.datas, licences, name="bneditor")

if sys.platform == "darwin":
    networks = {
        "CFBundleTypeName": "Bayesian network",
        "CFBundleTypeExtensions": file_types.extensions(),
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": "Alternate",
    }
    BUNDLE(
        folder,
        name="bneditor.app",
        icon=icon,
        version=version("bneditor"),
        info_plist={"CFBundleDocumentTypes": [networks], "NSPrincipalClass": "NSApplication"},
    )
else:
    # PyInstaller puts all but the programs in _internal, where nobody would look.
    Path(folder.name, "_internal", "licences").rename(Path(folder.name, "licences"))
