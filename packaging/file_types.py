"""The kinds of file that bneditor is offered for. The Linux desktop's list serves all systems."""

from pathlib import Path
from xml.etree import ElementTree

LIST = Path(__file__).resolve().parents[1] / "resources" / "desktop" / "bneditor.xml"


def extensions():
    """Without dots. Only Linux can tell a double extension from its last part."""
    patterns = (each.get("pattern") for each in ElementTree.parse(LIST).iterfind(".//{*}glob"))
    return [pattern.removeprefix("*.") for pattern in patterns if pattern.count(".") == 1]
