import math

from bneditor.text import percent_texts, probability_text, utility_text


def test_only_the_certain_reads_as_certain():
    assert percent_texts([1.0, 5e-324, 0]) == [">99.9%", "<0.1%", "0%"]
    assert percent_texts([0, 1.0]) == ["0%", "100%"]
    assert percent_texts([0.9994, 0.0006]) == ["99.9%", "0.1%"]
    assert percent_texts([0.9995 - 1e-15, 0.0005 + 1e-18]) == [">99.9%", "<0.1%"]


def test_a_tie_goes_to_the_even_digit_whatever_its_rounding_error():
    for error in (-1e-15, 0, 1e-15):
        assert percent_texts([0.5745 + error, 0.4255 - error]) == ["57.4%", "42.6%"]
        assert utility_text(2.675 + error, 3) == "2.68"
        assert probability_text(math.log(0.810225 + error), 5) == "0.81022"
    assert utility_text(123456789012.34, 14) == "123,456,789,012.34"


def test_a_probability_too_small_for_a_float_is_written_out():
    assert probability_text(math.log(0.168)) == "0.168"
    assert probability_text(math.log(2.5) - 1000 * math.log(10)) == "2.5e-1000"
