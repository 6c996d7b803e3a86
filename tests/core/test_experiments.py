"""Designs, lack of fit, variance components and stationary points."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import betahat as bh

SECOND_ORDER = "yield_pct ~ block + x1 * x2 + I(x1**2) + I(x2**2)"


@pytest.fixture
def reaction():
    return bh.load("chem_react").eval("x1 = (time - 85) / 5").eval("x2 = (temp - 175) / 5")


@pytest.mark.parametrize(
    ("name", "formula"), [("corrosion", "loss ~ iron"), ("plastic", "strength ~ hours")]
)
def test_lack_of_fit_matches_r(r_fits, name, formula):
    expected = r_fits[f"{name}.lack_of_fit"]["table"]["2"]
    test = bh.lack_of_fit(bh.ols(formula, bh.load(name)))
    assert test.kind == "lack of fit"
    assert test.df == (expected["Df"], expected["Res.Df"])
    assert [test.ss_extra, test.ss_error, test.statistic, test.p_value] == pytest.approx(
        [expected[key] for key in ("Sum of Sq", "RSS", "F", "Pr(>F)")], rel=1e-10
    )


def test_lack_of_fit_with_blocks_and_weights_matches_statsmodels(reaction):
    weights = np.linspace(1, 3, len(reaction))
    reaction["setting"] = reaction.groupby(["x1", "x2", "block"], observed=True).ngroup()
    model, means = (
        smf.wls(formula, reaction, weights=weights).fit()
        for formula in (SECOND_ORDER, "yield_pct ~ C(setting)")
    )
    test = bh.lack_of_fit(bh.ols(SECOND_ORDER, reaction, weights=weights))
    assert (test.statistic, test.p_value, test.df[0]) == pytest.approx(means.compare_f_test(model))


def test_settings_that_differ_by_rounding_error_are_replicates():
    computed = np.array([0.1 + 0.2, 0.3, 0.6, 0.2 * 3, 0.9, 0.9, 1.2, 1.2])
    data = pd.DataFrame({"x": computed.round(1), "y": [1, 1.2, 3, 3.1, 2, 2.3, 5, 5.1]})
    expected = smf.ols("y ~ C(x)", data).fit().compare_f_test(smf.ols("y ~ x", data).fit())
    test = bh.lack_of_fit(bh.ols(x=computed, y=data["y"]))
    assert (test.statistic, test.p_value, test.df[0]) == pytest.approx(expected)


def test_lack_of_fit_copes_with_very_many_settings():
    # Each pair is 1 either side of its mean, and the means zigzag 2 either side of zero.
    x = np.repeat(np.arange(100_000), 2)
    y = np.tile([3, 1, -1, -3, -1, -3, 3, 1], 25_000)
    test = bh.lack_of_fit(bh.ols(x=x, y=y))
    assert test.df == (99_998, 100_000)
    assert (test.ss_extra, test.ss_error) == pytest.approx((800_000, 200_000))


@pytest.mark.parametrize(
    ("formula", "copies", "cause"),
    [("y ~ x", 1, "No two rows"), ("y ~ z", 1, "fits every mean"), ("y ~ x", 2, "agree exactly")],
)
def test_lack_of_fit_says_why_it_cannot_answer(d, formula, copies, cause):
    with pytest.raises(bh.DataError, match=cause):
        bh.lack_of_fit(bh.ols(formula, pd.concat([d] * copies)))


@pytest.mark.parametrize("question", [bh.lack_of_fit, bh.variance_components])
def test_robust_fits_are_refused(d, question):
    with pytest.raises(bh.DataError, match="constant variance"):
        question(bh.ols("y ~ g", d, errors="HC3"))


@pytest.mark.parametrize("formula", ["yield_g ~ batch", "yield_g ~ batch - 1"])
def test_variance_components_match_lmer(r_fits, formula):
    expected = r_fits["dyestuff.lmer_reml"]["variance"]
    found = bh.variance_components(bh.ols(formula, bh.load("dyestuff")))
    assert list(found["variance"]) == pytest.approx([expected["batch"], expected["Residual"]])


def test_variance_components_for_unequal_groups():
    # By hand: the mean squares are 76.8 and 10/3, and the effective size is 5 - 13/5.
    data = {"g": [1, 1, 2, 2, 2], "y": [1, 3, 8, 10, 12]}
    found = bh.variance_components(bh.ols("y ~ C(g)", data))
    assert list(found["variance"]) == pytest.approx([(76.8 - 10 / 3) / 2.4, 10 / 3])


def test_a_negative_component_is_zero_and_warned_of():
    fit = bh.ols("y ~ g", {"g": list("aabb"), "y": [0, 2, 0, 2]})
    with pytest.warns(bh.DataWarning, match=r"negative \(-1\)"):
        assert list(bh.variance_components(fit)["share"]) == [0, 1]


@pytest.mark.parametrize(
    ("formula", "weights"), [("y ~ z", None), ("y ~ g + x", None), ("y ~ 1", None), ("y ~ g", "x")]
)
def test_variance_components_need_one_factor(d, formula, weights):
    with pytest.raises(bh.DataError, match="one factor"):
        bh.variance_components(bh.ols(formula, d, weights=weights))


def test_stationary_point_follows_from_the_coefficients_of_r(r_fits, reaction):
    c = r_fits["chem_react.second_order"]["coef"]
    B = np.array([[c["I(x1^2)"], c["x1:x2"] / 2], [c["x1:x2"] / 2, c["I(x2^2)"]]])
    expected = -np.linalg.solve(B, [c["x1"], c["x2"]]) / 2
    point = bh.stationary_point(bh.ols(SECOND_ORDER, reaction))
    assert point.location.to_numpy() == pytest.approx(expected, rel=1e-9)
    vectors = point.eigenvectors.to_numpy()
    assert vectors * point.eigenvalues @ vectors.T == pytest.approx(B, rel=1e-9)
    assert (point.nature, point.extrapolation) == ("maximum", False)

    natural = "yield_pct ~ block + poly(time, 2) + poly(temp, 2) + time:temp"
    location = bh.stationary_point(bh.ols(natural, reaction)).location
    assert location.to_numpy() == pytest.approx([85, 175] + 5 * expected, rel=1e-9)


@pytest.mark.parametrize(
    ("surface", "nature", "location", "outside"),
    [
        ("(a - 0.5)**2 + 2 * b**2", "minimum", [0.5, 0], False),
        ("-(a - 3)**2 - b**2", "maximum", [3, 0], True),
        ("-a**2 - b**2 + 3 * a * b", "saddle point", [0, 0], False),
    ],
)
def test_known_surfaces(surface, nature, location, outside):
    runs = bh.central_composite(["a", "b"], centre_points=1, seed=1).eval(f"y = {surface}")
    point = bh.stationary_point(bh.ols("y ~ a * b + I(a**2) + I(b**2)", runs))
    assert point.location.to_numpy() == pytest.approx(location, abs=1e-10)
    assert (point.nature, point.extrapolation) == (nature, outside)
    assert nature in repr(point)
    assert ("extrapolation" in repr(point)) == outside


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ("x1 + x2", "straight"),
        ("x1 + x2 + I(x1**2)", "straight"),
        ("x1 + I(x1**2) + I(x1**3)", "not one second-order"),
        ("time + log(time)", "not one second-order"),
        ("block * x1 + I(x1**2)", "not one second-order"),
        ("block", "numeric predictors"),
        ("1", "numeric predictors"),
    ],
)
def test_stationary_point_refuses_other_surfaces(reaction, terms, cause):
    with pytest.raises(bh.DataError, match=cause):
        bh.stationary_point(bh.ols(f"yield_pct ~ {terms}", reaction))


def test_a_factorial_is_orthogonal_and_its_order_is_seeded():
    runs = bh.factorial(list("ABC"), replicates=2, seed=1)
    X = bh.ols("y ~ A * B * C", runs.assign(y=runs.index)).design.X
    assert np.array_equal(X.T @ X, 16 * np.eye(8))
    assert runs.equals(bh.factorial(list("ABC"), replicates=2, seed=1))
    assert not runs.equals(bh.factorial(list("ABC"), replicates=2, seed=2))


def test_a_factorial_keeps_the_levels_as_given():
    runs = bh.factorial({"dose": (0.1, 0.7), "oil": ("rape", "olive")}, seed=1)
    assert set(runs["dose"]) == {0.1, 0.7}
    assert list(runs["oil"].cat.categories) == ["rape", "olive"]
    assert len(runs.drop_duplicates()) == 4


def test_the_central_composite_is_the_published_design(reaction):
    runs = bh.central_composite({"time": (80, 90), "temp": (170, 180)}, centre_points=6)
    published = reaction[["time", "temp"]]
    assert sorted(runs.round(2).to_numpy().tolist()) == sorted(published.to_numpy().tolist())


def test_the_default_axial_distance_is_rotatable():
    runs = bh.central_composite(list("abc"))
    assert (runs["a"] ** 4).sum() == pytest.approx(3 * (runs["a"] ** 2 * runs["b"] ** 2).sum())


@pytest.mark.parametrize(
    ("design", "factors", "options", "cause"),
    [
        (bh.factorial, "time", {}, "different names"),
        (bh.factorial, 3, {}, "different names"),
        (bh.factorial, ["a", "a"], {}, "different names"),
        (bh.factorial, [f"x{j}" for j in range(40)], {}, "1 to 16"),
        (bh.factorial, {"a": (1, 2, 3)}, {}, "two different levels"),
        (bh.factorial, {"a": (1, np.nan)}, {}, "two different levels"),
        (bh.factorial, ["a"], {"replicates": 1.5}, "whole numbers"),
        (bh.factorial, ["a"], {"replicates": 10**12}, "past the limit"),
        (bh.factorial, {"a": ("no", "yes")}, {"centre_points": 1}, "nothing halfway"),
        (bh.central_composite, ["a", "b"], {"centre_points": 0}, "Add centre points"),
        (bh.central_composite, ["a", "b"], {"axial": 0}, "positive"),
    ],
)
def test_impossible_designs_are_refused(design, factors, options, cause):
    with pytest.raises(bh.DataError, match=cause):
        design(factors, **options)
