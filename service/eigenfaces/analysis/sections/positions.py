"""Sections 5 and 6: where each face lies, along the components and on flat maps."""

import numpy as np

from eigenfaces.analysis.attributes import Correlation, attributes_of, correlations
from eigenfaces.analysis.maps import NEIGHBOURS, make_maps
from eigenfaces.analysis.page.blocks import Cell, Chart, Heatmap, Scatter, Table, View
from eigenfaces.analysis.sections.parts import Blocks, attempt, listed, points_of, sampled
from eigenfaces.analysis.study import Study, subsample
from eigenfaces.errors import DatasetError

_COMPONENTS = 10
_MAX_POINTS = 1000


def scores(study: Study) -> Blocks:
    if study.space.components < 2:
        raise DatasetError("A score plot needs two components, and the pictures vary in only one direction.")
    chosen = subsample(study.sample, _MAX_POINTS)
    shares = study.space.explained_variance_ratio[:_COMPONENTS]
    axes = {
        f"component {index + 1} ({share:.1%})": study.scores[chosen, index].tolist()
        for index, share in enumerate(shares)
    }
    names = list(axes)
    views = [
        View(f"Components {x + 1} and {y + 1}", names[x], names[y])
        for x, y in ((0, 1), (0, 2), (1, 2))
        if y < len(names)
    ]
    yield (
        "A picture's score on a component is how much of that eigenface it holds, so pictures that lie close "
        f"together look alike to the method. The first two components show {shares[:2].sum():.1%} of the "
        "variance. "
        "Point at a dot to see its picture." + sampled(len(chosen), len(study.faces))
    )
    tiles, colourings = points_of(study, chosen)
    yield Scatter("scores", tiles, axes, views, colourings, free_axes=True)
    rows = [
        (name, *values)
        for name, values in zip(study.sample.names, study.scores[:, :_COMPONENTS].tolist(), strict=True)
    ]
    yield Table(
        "scores",
        "Every picture's scores",
        ["picture", *(f"component {n + 1}" for n in range(len(names)))],
        rows,
    )
    yield from attempt(_correlations(study), "What goes with each component")


def _correlations(study: Study) -> Blocks:
    found = correlations(study, _COMPONENTS)
    if not found:
        raise DatasetError("No label or attribute sorts the pictures into groups.")
    best = max(found, key=lambda each: np.abs(each.values).max() - each.chance)
    component = int(np.abs(best.values).argmax())
    signs = "".join(
        f" For “{each.attribute.name}”, r is positive towards “{each.attribute.groups[1]}”."
        for each in found[:6]
        if len(each.attribute.groups) == 2 and each.attribute.numbers is None
    )
    chances = [f"{each.chance:.2f} for “{each.attribute.name}”" for each in found[:6]]
    unique = [each.name for each in attributes_of(study.sample, study.label_name) if each.is_identifier]
    yield (
        "Near 0, a component says nothing of an attribute; near ±1, nearly everything. The clearest link is "
        f"between component {component + 1} and “{best.attribute.name}”, at {best.values[component]:.3f}. "
        f"Chance alone would give about {listed(chances)}."
    )
    yield (
        "A number or a pair of groups gets Pearson's r, and more groups get the correlation ratio η, which "
        f"has no sign.{signs}"
        + (f" Too many different values to form groups: {listed(unique)}." if unique else "")
    )
    named = [(f"{each.attribute.name} ({each.measure[0]})", each) for each in found]
    yield Chart("correlations", [correlation_map("Correlation of each component with each attribute", named)])
    columns = ["attribute", "measure", "by chance", *(f"component {n + 1}" for n in range(len(best.values)))]
    rows: list[list[Cell]] = [
        [each.attribute.name, each.measure, each.chance, *each.values.tolist()] for each in found
    ]
    yield Table("correlations", "The same, as a table", columns, rows, folded=True)


def correlation_map(title: str, rows: list[tuple[str, Correlation]]) -> Heatmap:
    count = min(len(each.values) for _, each in rows)
    values = np.array([each.values[:count] for _, each in rows])
    columns = [str(n + 1) for n in range(count)]
    return Heatmap(title, "component", "", columns, [name for name, _ in rows], values, "correlation")


def maps(study: Study) -> Blocks:
    made = make_maps(study)
    trust = made.trustworthiness
    best = max(trust, key=trust.__getitem__)
    yield (
        f"Each map flattens the same {made.components} components onto a plane, and keeps something "
        "different. Read who is near whom: the axes have no units, and in the last three maps the gaps "
        f"between groups mean little. Trustworthiness is 1 when a picture's {NEIGHBOURS} nearest on the map "
        f"are truly its nearest; here {best} does best, with {trust[best]:.3f}. Point at a dot to find the "
        "same picture in all five." + sampled(len(made.faces), len(study.faces))
    )
    axes = {
        f"{method} {axis}": plane[:, place].tolist()
        for method, plane in made.points.items()
        for place, axis in enumerate("xy")
    }
    tiles, colourings = points_of(study, made.faces)
    yield Scatter(
        "maps",
        tiles,
        axes,
        [View(method, f"{method} x", f"{method} y") for method in made.points],
        colourings,
    )
    keeps = {
        "PCA": "the two directions of most variance",
        "MDS": "the distance between every pair",
        "LLE": f"each picture as a blend of its {made.graph_neighbours} nearest",
        "Laplacian eigenmaps": f"the links from each picture to its {made.graph_neighbours} nearest",
        "t-SNE": "who is likely to be whose neighbour",
    }
    rows = [(method, keeps[method], value) for method, value in trust.items()]
    yield Table("maps", "The maps compared", ["map", "tries to keep", "trustworthiness"], rows)
