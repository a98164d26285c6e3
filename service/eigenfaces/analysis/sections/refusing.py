"""Section 9: saying "no face" and "unknown"."""

import numpy as np

from eigenfaces.analysis.face_check import PASS_RATE, FaceCheck, check_faces, names_against_strangers
from eigenfaces.analysis.page.blocks import Cell, Chart, Guide, Plot, Series, Share, Sheet, Strip, Table
from eigenfaces.analysis.page.style import shortened
from eigenfaces.analysis.sections.parts import Blocks, attempt, sampled, tile
from eigenfaces.analysis.study import Study
from eigenfaces.analysis.variation import rebuilt
from eigenfaces.core.rows import evenly_spaced
from eigenfaces.core.text import plural


def refusing(study: Study) -> Blocks:
    yield from attempt(_face_or_not(study), "Faces against non-faces")
    yield from attempt(_strangers(study), "Names against strangers")


def _face_or_not(study: Study) -> Blocks:
    check = check_faces(study)
    faces, others, ks = check.faces, check.non_faces, check.ks
    passing = [np.mean(each.residuals <= check.residual_thresholds, axis=0) for each in (faces, others)]
    source = (
        f"{len(check.pictures)} drawn patterns (--non-faces DATASET gives real ones)"
        if study.non_faces is None
        else plural(len(check.pictures), "non-face")
    )
    yield (
        "The residual is what k eigenfaces cannot rebuild of a picture, and the distance to the mean is how "
        f"much of them it takes. A face should be low on both. The dashed threshold passes {PASS_RATE:.0%} "
        f"of training faces that were left out of the fit in turn. At k = {ks[-1]} it passes "
        f"{passing[0][-1]:.1%} of the {len(faces.scores):,} test faces, and {passing[1][-1]:.1%} of "
        f"{source}. Plain, smooth pictures are the trap: they are easy to rebuild."
        + ("" if study.non_faces is None else sampled(len(check.pictures), len(study.non_faces), "non-faces"))
    )
    plots = [
        Plot(
            f"k = {k}",
            "distance to the mean, within face space",
            "residual",
            [
                Series("test faces", faces.to_mean[:, place], faces.residuals[:, place], "points"),
                Series("non-faces", others.to_mean[:, place], others.residuals[:, place], "points"),
            ],
            [Guide("threshold", y=float(check.residual_thresholds[place]))],
            y_scale="from-zero",
            y_top=1.05
            * float(max(faces.residuals.max(), others.residuals.max(), check.residual_thresholds.max())),
        )
        for place, k in enumerate(ks)
    ]
    yield Chart("residuals", plots)
    yield _rebuilt_non_faces(study, check)
    checked = [Share(np.mean(each.scores <= check.score_threshold)) for each in (faces, others)]
    yield (
        "The service's own face check takes the residual in a space of edges, which is hard on "
        f"flat pictures. It passes {checked[0]:.1%} of the test faces and {checked[1]:.1%} of the non-faces."
    )
    yield Chart("face-check", [_score_plot(check)])
    rows = [
        (f"residual at k = {k}", float(threshold), Share(face), Share(other))
        for k, threshold, face, other in zip(ks, check.residual_thresholds, *passing, strict=True)
    ]
    rows.append(("the service's face check", float(check.score_threshold), checked[0], checked[1]))
    yield Table("face-check", "What passes", ["measure", "threshold", "test faces", "non-faces"], rows)


def _rebuilt_non_faces(study: Study, check: FaceCheck) -> Sheet:
    """From the most face-like to the least."""
    order = np.argsort(check.non_faces.residuals[:, -1])
    strips = []
    for index in order[evenly_spaced(len(order), 5)].tolist():
        picture = check.pictures.pixels[index]
        tiles = [
            tile(pixels, f"residual {residual:,.0f}")
            for pixels, residual in zip(
                rebuilt(study, picture, check.ks), check.non_faces.residuals[index], strict=True
            )
        ]
        strips.append(Strip(shortened(check.pictures.names[index], 40), [tile(picture), *tiles]))
    title = "Non-faces rebuilt from eigenfaces, which can only draw faces"
    return Sheet("non-faces", title, strips, ["original", *(f"k = {k}" for k in check.ks)])


def _score_plot(check: FaceCheck) -> Plot:
    sets = {"test faces": check.faces.scores, "non-faces": check.non_faces.scores}
    edges = np.histogram_bin_edges(np.concatenate([*sets.values(), [check.score_threshold]]), 36)
    edges = np.concatenate(
        [[2 * edges[0] - edges[1]], edges[:-1], edges[-1] + np.diff(edges[-2:]) * [1e-6, 1]]
    )
    middles = (edges[:-1] + edges[1:]) / 2
    series = [
        Series(name, middles, 100 * np.histogram(scores, edges)[0] / len(scores), "area")
        for name, scores in sets.items()
    ]
    guides = [Guide("threshold", x=float(check.score_threshold))]
    return Plot(
        "The service's face check",
        "score (lower is more like a face)",
        "percent of each set",
        series,
        guides,
        y_scale="from-zero",
    )


def _strangers(study: Study) -> Blocks:
    found = names_against_strangers(study)
    curve = found.curve
    accepted, named = curve.operating_point
    who = f" The strangers are {found.people_left_out} of the people, left out of this fit."
    yield (
        "A looser threshold names more of the known people, and more strangers with them. Training set its "
        f"own for the {found.model.matcher.name} matcher, to name at most "
        f"{study.options.false_accept_rate * 100:g}% of strangers, without seeing any of these pictures. It "
        f"names {named:.1%} of {found.known:,} test pictures rightly, and gives a name to {accepted:.1%} of "
        f"{found.strangers:,} strangers' faces." + (who if found.people_left_out else "")
    )
    series = [
        Series("every threshold", curve.false_accept_rates, curve.named),
        Series("operating point", [accepted], [named], "ring"),
    ]
    guides = [Guide("rate asked for", x=study.options.false_accept_rate)]
    plot = Plot(
        "The trade-off",
        "strangers given a name (log scale)",
        "known faces named rightly",
        series,
        guides,
        "rare-share",
        "share",
    )
    yield Chart("trade-off", [plot])
    allowed: list[list[Cell]] = [
        [f"at most {limit * 100:g}%", Share(curve.named[curve.false_accept_rates <= limit].max(initial=0))]
        for limit in (0, 0.001, 0.01, 0.05, 0.2, 1)
    ]
    columns = ["strangers given a name", "known faces named rightly"]
    yield Table("trade-off-best", "The best that any threshold does, with hindsight", columns, allowed)
    best = dict(zip(curve.false_accept_rates.tolist(), curve.named.tolist(), strict=True))
    rows = [(Share(rate), Share(share)) for rate, share in best.items()]
    yield Table(
        "trade-off",
        "The curve's points",
        columns,
        rows,
        folded=True,
    )
