"""What Qt needs of a Linux system. It imports no Qt, which would fail or abort without these."""

import ctypes
import os
import sys

_FOR_ANY_WINDOW = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}

NO_DISPLAY = (
    "There is no display to open the window on. Run it from a desktop, through “ssh -X”, or "
    "under “xvfb-run” (package xvfb). The commands of “bneditor --help” need none."
)


def missing_libraries(*, for_x11: bool) -> dict[str, str]:
    """The libraries that can't be loaded, each with the Debian package that has it."""
    needed = _FOR_ANY_WINDOW | (_FOR_X11 if for_x11 else {}) if sys.platform == "linux" else {}
    return {library: package for library, package in needed.items() if not _loads(library)}


def advice_on(missing: dict[str, str]) -> str:
    return (
        f"The window and pictures need missing libraries: {', '.join(missing)}.\n"
        f"On Debian or Ubuntu: sudo apt-get install {' '.join(missing.values())}"
    )


def obstacle() -> str | None:
    """Why no window can open here and what to do about it, if that is known beforehand."""
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if missing := missing_libraries(for_x11=platform == "xcb"):
        return advice_on(missing)
    if sys.platform == "linux" and platform == "xcb" and not os.environ.get("DISPLAY"):
        return NO_DISPLAY
    return None


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
