import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import bneditor as bn
from tests.formats.samples import CYCLE, everything
from tests.model.random_networks import chain


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.words, self.links, self.ids = set(), [], set(), set()
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links |= {value for key, value in attrs if key in ("href", "src")}
        self.ids |= {f"#{value}" for key, value in attrs if key == "id"}

    def handle_data(self, data):
        self.words.append(data)


def test_it_holds_every_part_and_needs_nothing_else():
    net = bn.expect_belief(bn.example("lung-cancer"), "Smoking", "yes", at_least=0.5)
    page = Page(bn.report_html(bn.enter_scenario(net, "Short of breath")))
    expected = {"Checks", "Not met", "Bronchitis induced", "33.9%", "Shortness of breath.", "0.005"}
    assert expected | {"Given the findings", "41.5%"} <= set(page.words)
    assert "svg" in page.tags
    assert page.links <= page.ids


def test_users_text_stays_text():
    text = "<script>a</script> & <img src=x>"
    net = bn.add_node(chain(2), text, [text, "b"], ["A"], note=text, title=text + "!")
    net = bn.save_scenario(bn.set_finding(replace(net, name=text, note=text), text, text), text)
    page = Page(bn.report_html(bn.add_node(net, "child", parents=[text])))
    assert page.tags.isdisjoint({"script", "img"})
    assert text in page.words


def test_a_large_table_is_summarised():
    net = bn.add_node(bn.Network(), "A", map(str, range(500)))
    page = Page(bn.report_html(bn.add_node(net, "B", parents=["A"])))
    assert "Its table has 500 rows of 2 states: too large to list." in page.words
    assert "And 400 more states." in page.words


@pytest.mark.parametrize("net", [bn.Network(), everything(), bn.loads(CYCLE)])
def test_any_model_that_opens_has_a_report(net, tmp_path):
    bn.save_report(net, tmp_path / "report.html")
    assert "Checks" in Page((tmp_path / "report.html").read_text("utf-8")).words


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_pdf_loses_no_row_at_a_page_break(qapp, tmp_path):
    states = [f"state{number}" for number in range(100)]
    bn.save_report(bn.add_node(chain(2), "Long", states, ["B"]), tmp_path / "report.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    assert set(states) <= set(text.split())
    assert text.count("\f") > 2
