"""Adds bneditor to this user's application menu, and has it open .bif files.

Run it with the Python in which bneditor is installed:

    .venv/bin/python packaging/linux/install.py [--remove]
"""

import argparse
import re
import shutil
import subprocess
import sysconfig
from importlib.resources import files
from pathlib import Path

import platformdirs

HERE = Path(__file__).parent


def contents():
    """What to write, by its place in the user's data folder."""
    program = str(Path(sysconfig.get_path("scripts")) / "bneditor")
    # A desktop entry is unescaped twice: as a string, and then as a command line.
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", program).replace("\\", "\\\\").replace("%", "%%")
    launcher = (HERE / "bneditor.desktop").read_text("utf-8")
    icon = files("bneditor.resources") / "icons" / "bneditor.svg"
    return {
        "applications/bneditor.desktop": launcher.replace("Exec=bneditor", f'Exec="{quoted}"'),
        "mime/packages/bneditor.xml": (HERE / "bneditor.xml").read_text("utf-8"),
        "icons/hicolor/scalable/apps/bneditor.svg": icon.read_text("utf-8"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--remove", action="store_true", help="take it all away again")
    removing, data = parser.parse_args().remove, platformdirs.user_data_path()
    for place, text in contents().items():
        path = data / place
        path.parent.mkdir(parents=True, exist_ok=True)
        if removing:
            path.unlink(missing_ok=True)
        else:
            path.write_text(text, "utf-8")
        print("Removed" if removing else "Wrote", path)
    for tool, folder in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if shutil.which(tool):
            subprocess.run([tool, data / folder], check=True)


if __name__ == "__main__":
    main()
