"""A typed number is read as its writer meant it, or refused with what is in the way."""

import pytest

from betahat.course.student.answers import Malformed, as_number

READ = {
    2 + 3 / 7: ["2 3/7", "17/7", "17 / 7"],
    1.5: [
        "1 1/2",
        "1½",
        "s²=1½",
        "1 ½",
        "1,5",
        "+1.5",
        " 1.5 ",
        "１.５",
        "150%",
        "150 per cent",
        "-3/-2",
    ],
    -1.5: ["-1 1/2", "−1½", "- 1.5", "-£1.50"],
    -60.5: ["–60.5", "—60.5", "−60,5", "‑60.5", "-6.05×10^1"],
    1299.6: ["1,299.6", "1.299,6", "1 299.6", "1\u202f299,6", "1'299.6", "1_299.6", "$1,299.60"],
    1234567: ["1,234,567", "1.234.567", "1 234 567"],
    1.299: ["1.299", "1,2990"],
    0.125: ["0,125", ".125", "⅛"],
    6.3e-7: ["6.3e-7", "6.3*10^(-7)", "6.3 x 10^-7", "6,3·10⁻⁷", "6.3*10**-7", "6.3×10^{−7}"],
    100: ["10²", "10^2", "1E2", "100."],
    2.88: [
        "2.88 min",
        "2.88 minutes",
        "2.88 km/h",
        "2.88 m²",
        "2.88 m²/s",
        "2.88°C",
        "2.88 kg per day",
    ],
    -0.909: ["r = -0.909", "r=−0.909", "b₁ ≈ -0.909", "t(10) = -0.909", "the slope = -0.909"],
}
REFUSED = {
    "-6 0.5": '"0.5" is in the way',
    "1 2": '"2" is in the way',
    "12 34.5": '"34.5" is in the way',
    "2e": '"e" is in the way',
    "5k": '"k" is in the way',
    "5m": '"m" is in the way',
    "2 pi": '"pi" is in the way',
    "3 million": '"million" is in the way',
    "3 m per thousand": "is in the way",
    "1 h 30": '"h 30" is in the way',
    "2-3": '"-3" is in the way',
    "2^3": '"\\^3" is in the way',
    "5²": '"\\^2" is in the way',
    "2₁": "is in the way",
    "6.3*10-7": "is in the way",
    "10^2.5": "is in the way",
    "1/2×10^3": "is in the way",
    "1/2/3": '"/3" is in the way',
    "1/": '"/" is in the way',
    "2.1 ± 0.3": "is in the way",
    "2.5 with df = 10": "is in the way",
    "t = 2.1; df = 10": "is in the way",
    "p < 0.001": '"p <" is in the way',
    "p <= 0.001": '"p <=" is in the way',
    "(2.5)": r'"\(" is in the way',
    "--2": '"-" is in the way',
    "1,299": "decimals or thousands",
    "1,299 kg": "decimals or thousands",
    "1.2.3": "too many points",
    "1,29.6": "too many points",
    "1.250,": "too many points",
    "1,554.": "too many points",
    "0 125": '"125" is in the way',
    "10²3": '"3" is in the way',
    "½5": '"5" is in the way',
    "2 7/3": "two ways",
    "1 234/567": "two ways",
    "1/0": "divides by zero",
    "1e999": "give a number",
    "nan": "give a number",
    "9" * 99: "too long",
}


@pytest.mark.parametrize(("meant", "spellings"), READ.items())
def test_it_is_read(meant, spellings):
    for text in spellings:
        assert as_number(text, {"percent": False}) == pytest.approx(meant, rel=1e-12), text


@pytest.mark.parametrize(("text", "reason"), REFUSED.items())
def test_it_is_refused(text, reason):
    with pytest.raises(Malformed, match=reason):
        as_number(text, {"percent": False})


def test_a_percentage_stays_one_where_the_part_asks_for_it():
    assert [as_number(text, {"percent": True}) for text in ("25.7%", "25.7")] == [25.7, 25.7]
