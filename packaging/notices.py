"""Traces each file of the bundle to its maker, and gathers the makers' licence notices."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution, distributions
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
NOTICE = re.compile(r"licen[cs]e|copying|notice|authors|\.dist-info/(METADATA$|sboms/)", re.I)
PYTHON_NOTICES = ("LICENSE.txt", "LICENSE_PYTHON.txt")
"""As python.org and conda name it."""
CODE = (".py", ".pyc", ".pyi")

# These wheels lack the texts that their own description refers to.
MISSING_TEXTS = {
    "pyside6_essentials": ("LGPL-3.0", "GPL-3.0", "ICU"),
    "shiboken6": ("LGPL-3.0", "GPL-3.0"),
    "frozendict": ("GPL-3.0",),
    "qtawesome": ("OFL-1.1", "Apache-2.0", "CC-BY-4.0", "MIT"),
}

PREFACE = """\
bneditor carries the work of others, unchanged. Each has a folder here with its notices.

Qt, PySide6 and Shiboken are used under the LGPL, version 3, and so is frozendict. They are
separate files of this bundle, and you may replace them with other versions.
Their sources:  https://download.qt.io/official_releases/  (qt and QtForPython)
Others' work within Qt:  https://doc.qt.io/qt-6/licenses-used-in-qt.html
Each Python package's METADATA names the place of its sources. qtawesome's names the licences
of the icon fonts.

"""


class Maker(NamedTuple):
    name: str
    version: str
    licence: str
    notices: tuple[tuple[str, Path], ...]
    """Each one's name in the maker's folder, and where it is now."""


def gather(entries, scratch):
    """Takes and gives PyInstaller's (name, source, kind). Stops at a file of unknown origin."""
    sources = {
        Path(source).resolve()
        for _, source, kind in entries
        if kind != "SYMLINK" and source and Path(source).is_file()
    }
    ours = (HERE, scratch.resolve())
    makers = _makers_of({path for path in sources if not any(map(path.is_relative_to, ours))})
    if lacking := [maker.name for maker in makers if not maker.notices]:
        sys.exit(f"No licence notice was found for {', '.join(lacking)}.")
    index = scratch / "README.txt"
    lines = (f"{maker.name:<28}{maker.version:<20}{maker.licence}\n" for maker in makers)
    index.write_text(PREFACE + "".join(lines), "utf-8")
    places = {f"{maker.name}/{name}": path for maker in makers for name, path in maker.notices}
    places[index.name] = index
    return [(f"licences/{place}", str(path), "DATA") for place, path in places.items()]


def _makers_of(sources):
    # Every bundle has Python, and PyInstaller's loader.
    makers = {_python(), _package(distribution("pyinstaller"))}
    for package in distributions():
        own = {Path(file.locate()).resolve() for file in package.files or ()}
        if own & sources and package.name != "bneditor":
            makers.add(_package(package))
        sources = sources - own
    makers |= {_system_package(path) for path in sources if not _is_of_python(path)}
    return sorted(makers, key=lambda maker: maker.name.lower())


def _package(package):
    notices = [
        (re.sub(r".*\.dist-info/(licenses/)?", "", file.as_posix()), Path(file.locate()))
        for file in package.files
        if NOTICE.search(file.as_posix()) and file.suffix not in CODE
    ]
    texts = MISSING_TEXTS.get(package.name.lower().replace("-", "_"), ())
    notices += [(f"{text}.txt", Path(files("spdx") / "data" / f"{text}.txt")) for text in texts]
    if all(name == "METADATA" or name.startswith("sboms/") for name, _ in notices):
        notices = []
    licence = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
    short = licence if 0 < len(licence) < 80 else "see its folder"
    return Maker(package.name, package.version, short, tuple(notices))


def _python():
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    candidates = [Path(folder, name) for folder in folders for name in PYTHON_NOTICES]
    notices = tuple((path.name, path) for path in candidates if path.exists())
    return Maker("Python", platform.python_version(), "PSF-2.0", notices)


def _is_of_python(path):
    # A Linux system's own Python shares its prefix with every other library.
    home = sysconfig.get_path("stdlib") if sys.base_prefix == "/usr" else sys.base_prefix
    return path.is_relative_to(Path(home).resolve()) or path.name.startswith("libpython")


def _system_package(path):
    if not shutil.which("dpkg-query"):
        sys.exit(f"The maker of {path} is unknown. On Linux, build on Debian or Ubuntu.")
    # dpkg knows some files of /usr/lib by their older names in /lib.
    owner = _dpkg("--search", f"*/{path.parent.name}/{path.name}").partition(": ")[0]
    name, version = _dpkg("--show", "--showformat=${Package} ${Version}", owner).split()
    notice = Path("/usr/share/doc", name, "copyright")
    referred = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("utf-8"))
    texts = [notice, *filter(Path.exists, map(Path, sorted(set(referred))))]
    return Maker(name, version, "see its folder", tuple((text.name, text) for text in texts))


def _dpkg(*arguments):
    return subprocess.check_output(["dpkg-query", *arguments], text=True)
