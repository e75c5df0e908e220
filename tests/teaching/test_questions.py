import pytest

from bneditor.errors import ModelError
from bneditor.teaching.questions import NumberQuestion

POSTERIOR = NumberQuestion("?", 2 / 3, "0.02 / 0.03", [(0.02, "That isn’t normalised.")])


@pytest.mark.parametrize(
    "text", ["0.67", "0,667", ".6667", "66.7%", "67 %", "66,7", "2/3", " 4 / 6 ", "6.7e-1"]
)
def test_a_number_is_right_however_it_is_typed_or_rounded(text):
    assert POSTERIOR.mark(text).right


@pytest.mark.parametrize("text", ["0.68", "0.670", "0.6", "3/5", "7/10.1", "0.67%", "-0.67", "0"])
def test_a_wrong_number_gets_the_working(text):
    assert POSTERIOR.mark(text) == (False, f"You gave {text}. It is 0.02 / 0.03 = 0.6667.")


def test_a_slip_is_named_even_where_it_is_near_the_answer():
    assert "isn’t normalised" in POSTERIOR.mark("2%").explanation
    near = NumberQuestion("?", 0.9896, "", [(0.99, "That is the prior.")])
    assert "the prior" in near.mark("0.9900").explanation
    assert near.mark("0.99").right


@pytest.mark.parametrize("text", ["", "two", "1/0", "0.7"])
def test_what_cannot_be_marked_is_asked_again(text):
    with pytest.raises(ModelError):
        POSTERIOR.mark(text)


def test_a_count_is_exact_and_may_have_its_thousands_apart():
    count = NumberQuestion("?", 1200, "", count=True)
    assert all(count.mark(text).right for text in ["1200", "1,200", "1 200", "1.200"])
    assert not count.mark("1201").right
