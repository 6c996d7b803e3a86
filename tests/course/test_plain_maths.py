"""Maths where nothing typesets it must still say the same thing."""

import pytest
from bs4 import BeautifulSoup

from betahat.course.exports.plain_maths import plain_maths


def as_read(latex):
    page = BeautifulSoup(plain_maths(latex), "html.parser")
    # Bootstrap's popover deletes other elements, with their content.
    assert {tag.name for tag in page.find_all()} <= {"i", "b", "sub", "sup"}
    for tag in page.find_all(["sub", "sup"]):
        tag.insert(0, "_[" if tag.name == "sub" else "^[")
        tag.append("]")
    return page.get_text()


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\hat\beta_1 \bar x", "β̂_[1]x̄"),
        (r"s=\sqrt{\mathrm{SSE}/(n-2)}", "s = √(SSE/(n − 2))"),
        (r"(\mathbf X^\top\mathbf X)^{-1}", "(X^[⊤]X)^[−1]"),
        (r"-2\log L", "−2 log L"),
        (r"\sum_i e_i^2", "∑_[i] e_[i]^[2]"),
        (r"\operatorname{Var}(y)", "Var(y)"),
        (r"\frac{a+b}{2\sigma^2}", "(a + b)/(2σ^[2])"),
        (r"\frac{\text{SSE}}{n}+1", "SSE/n + 1"),
        (r"\frac12 x", "(1/2)x"),
        (r"1/\frac{a}{b}", "1/(a/b)"),
        (r"\frac{\frac ab}{c}", "(a/b)/c"),
        (r"\frac{(a)(b)}{(c+d)}", "((a)(b))/(c + d)"),
        (r"\sqrt{2}x", "√2 x"),
        (r"\sqrt[3]{n-1}", "^[3]√(n − 1)"),
        (r"\overline{xy}", "(xy)^[―]"),
        (r"\binom n2", "(n choose 2)"),
        (r"\begin{pmatrix}1&2\\3&4\end{pmatrix}", "(1, 2; 3, 4)"),
        (r"t_{n-2,0.975}\le 1{,}000", "t_[n − 2, 0.975] ≤ 1,000"),
        (r"a<b \text{<script>}", "a < b<script>"),
        (r"\frac{a}", r"\frac{a}"),
        (r"x^", "x^"),
    ],
)
def test_it_reads_as_the_formula_does(latex, expected):
    assert as_read(latex) == expected
