"""A table of known pairs."""

import pytest

from pymtjgl import InputError
from pymtjgl.io.pairs import read_pairs


@pytest.mark.parametrize(
    "text",
    [
        "feature1,feature2,multiplier\n007,MAX,0.5\nMYC,MAX,1\n",
        "Feature1;Feature2;Multiplier\r\n007;MAX;0,5\r\nMYC;MAX;1\r\n",
    ],
)
def test_names_stay_text_and_numbers_are_numbers(tmp_path, text):
    (tmp_path / "pairs.csv").write_text(text)
    assert read_pairs(tmp_path / "pairs.csv").values.tolist() == [["007", "MAX", 0.5], ["MYC", "MAX", 1]]


def test_a_table_without_the_header_is_refused(tmp_path):
    (tmp_path / "pairs.csv").write_text("TP53,MDM2\nMYC,MAX\n")
    with pytest.raises(InputError, match="columns feature1 and feature2"):
        read_pairs(tmp_path / "pairs.csv")
