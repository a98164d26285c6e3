import pytest

from eigenfaces.core.labels import clean_label
from eigenfaces.errors import InvalidInputError


@pytest.mark.parametrize(
    "label", ["007", "NA", "a/b [c]?", "<b>x</b>", "=1+1", "名前", "می\u200cرود", "x" * 20]
)
def test_reasonable_text_stays_as_it_is(label):
    assert clean_label(label, 20) == label


def test_one_spelling():
    assert clean_label(" e\u0301\u00a0\n", 1) == "\u00e9"


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (" ", "is empty"),
        (7, "A label is text, and this is int"),
        ("x" * 21, "21 characters and the limit is 20"),
        ("a\nb", "U.000A"),
        ("\x1b[31m", "U.001B"),
        ("a\u202eb", "U.202E"),
        ("a\udcff", "not valid Unicode"),
    ],
)
def test_refusals_are_safe_to_print(label, message):
    with pytest.raises(InvalidInputError, match=message) as refusal:
        clean_label(label, 20)
    assert str(refusal.value).isprintable()
