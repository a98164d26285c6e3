"""Sections 2 to 4: the eigenfaces, their variance, and what they rebuild."""

import numpy as np

from eigenfaces.analysis.page.blocks import Chart, Heading, Plot, Series, Share, Sheet, Strip, Table, Tile
from eigenfaces.analysis.sections.parts import Blocks, attempt, caption_of, listed, tile
from eigenfaces.analysis.study import Study, components_for, mean_face
from eigenfaces.analysis.variation import compare_centring, error_curves, rebuilt, travel
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.rows import evenly_spaced
from eigenfaces.core.text import plural
from eigenfaces.model.pictures import direction_as_pixels

_STEPS = (-3, -2, -1, 0, 1, 2, 3)
_SHARES = (0.85, 0.90, 0.95, 0.99)


def eigenface_tiles(study: Study, space: FaceSpace, count: int) -> list[Tile]:
    shape = study.faces.pixels.shape[1:]
    return [
        tile(direction_as_pixels(space.basis[index], shape), f"{index + 1}: {share:.1%}")
        for index, share in enumerate(space.explained_variance_ratio[:count])
    ]


def eigenfaces(study: Study) -> Blocks:
    space = study.space
    tiles = eigenface_tiles(study, space, 13)
    shares = space.explained_variance_ratio[: len(tiles)]
    yield (
        "The mean face is the average of every pixel. Each eigenface is a pattern of change around it: "
        "mid-grey means none, and light and dark regions move in opposite directions. The first holds "
        f"{shares[0]:.1%} of the variance, and the {len(tiles)} shown hold {shares.sum():.1%} together."
        + (" Each pixel was first divided by its standard deviation." if study.options.standardize else "")
    )
    mean = tile(study.picture(mean_face(study.faces)), "mean")
    title = "The mean face, and the leading eigenfaces with their share of the variance"
    yield Sheet("eigenfaces", title, [Strip("", [mean, *tiles])], across=7)

    yield Heading("Moving along an eigenface")
    yield (
        "Each row adds more and more of one eigenface to the mean, which is in the middle. A step is one "
        f"standard deviation (σ) of the pictures' own scores: {study.scores[:, 0].std():,.0f} along the "
        "first."
    )
    strips = [
        Strip(f"eigenface {index + 1}", [tile(pixels) for pixels in travel(study, index, _STEPS)])
        for index in range(min(5, space.components))
    ]
    columns = [f"{step:+}σ".replace("-", "−") if step else "mean" for step in _STEPS]
    yield Sheet("moving-along", "The mean face, moved along each eigenface", strips, columns)
    yield from attempt(_centring(study), "Centred beside uncentred")


def _centring(study: Study) -> Blocks:
    centring = compare_centring(study)
    count = min(6, centring.uncentred.components)
    yield (
        "PCA usually subtracts the mean first. Without that, the first component is spent on the "
        f"mean itself: here their cosine is {centring.cosine:.3f}, and it takes "
        f"{centring.uncentred.explained_variance_ratio[0]:.1%} of the sum of squares. The later ones tend to "
        "repeat the centred ones, a place further on and perhaps with light and dark swapped."
        + (" Both rows are of raw pixels, not standardised ones." if study.options.standardize else "")
        + ("" if study.options.center else " The rest of this report is uncentred, as asked.")
    )
    strips = [
        Strip("centred", eigenface_tiles(study, centring.centred, count)),
        Strip("uncentred", eigenface_tiles(study, centring.uncentred, count)),
    ]
    strips = [strip for strip in strips if strip.tiles]
    yield Sheet("centring", "The first components, with and without centring", strips, [""] * count)


def variance(study: Study) -> Blocks:
    space = study.space
    shares = space.explained_variance_ratio.astype(np.float64)
    held, ranks = np.minimum(np.cumsum(shares), 1), np.arange(1, space.components + 1)
    needed = {share: components_for(space, share) for share in _SHARES}
    counts = [f"{count:,}" if count else f"over {space.components:,}" for count in needed.values()]
    yield (
        "An eigenvalue is the variance along one eigenface; the faster they fall, the fewer numbers describe "
        f"a picture. Holding 85%, 90%, 95% and 99% of the variance takes {listed(counts)} components, in "
        f"place of {len(space.mean):,} pixel values."
    )
    marks = [
        Series(f"{share:.0%} at {count:,}", [count], [held[count - 1]], "ring")
        for share, count in needed.items()
        if count
    ]
    yield Chart(
        "variance",
        [
            Plot(
                "Eigenvalue decay",
                "component",
                "share of the variance (log scale)",
                [Series("", ranks, shares)],
                x_scale="count",
                y_scale="log-share",
            ),
            Plot(
                "Cumulative variance",
                "components kept",
                "share of the variance",
                [Series("", ranks, held), *marks],
                x_scale="count",
                y_scale="share",
            ),
        ],
    )
    rows = [(Share(share), count or f"over {space.components:,}") for share, count in needed.items()]
    yield Table("components-needed", "Components needed", ["share of the variance", "components"], rows)
    yield Table(
        "eigenvalues",
        "Every eigenvalue",
        ["component", "eigenvalue", "share", "cumulative share"],
        list(
            zip(ranks.tolist(), space.eigenvalues.tolist(), map(Share, shares), map(Share, held), strict=True)
        ),
    )


def reconstructions(study: Study) -> Blocks:
    (train, test), curves = study.split, error_curves(study)
    ks = study.ks(study.train_space)
    at = curves.ks.index(min(study.k, curves.ks[-1]))
    how = "held out" if study.test is None else "given with --test"
    yield (
        "A picture is rebuilt as the mean plus its first k eigenfaces, each in the right amount. Here they "
        f"come from {plural(len(train), 'training picture')}, and {len(test):,} more were {how}. At k = "
        f"{curves.ks[at]} a pixel is typically off by {curves.train[at]:.1f} of 255 in a training picture, "
        f"and by {curves.test[at]:.1f} in a held-out one. The gap is what was memorised rather than learnt."
    )
    if study.options.standardize:
        yield (
            "Standardising gives most weight to the pixels that vary least, so a held-out picture's error in "
            "plain pixel values need not fall as k grows."
        )
    columns = [*(f"k = {k}" for k in ks), "original"]
    for name, faces in (("training", train), ("held-out", test)):
        strips = []
        by_label = np.argsort(faces.owners(), kind="stable")  # so that the examples differ in label
        for index in by_label[evenly_spaced(len(faces), 3)]:
            face = faces.pixels[index]
            strips.append(
                Strip(caption_of(faces, index), [tile(each) for each in (*rebuilt(study, face, ks), face)])
            )
        yield Sheet(
            f"rebuilt-{name}", f"{name.capitalize()} pictures, rebuilt from k components", strips, columns
        )
    series = [Series("training", curves.ks, curves.train), Series("held out", curves.ks, curves.test)]
    plot = Plot(
        "Error against k",
        "components, k (log scale)",
        "RMS error of a pixel, of 255",
        series,
        x_scale="log",
        y_scale="from-zero",
    )
    yield Chart("error", [plot])
    rows = list(zip(curves.ks, curves.train.tolist(), curves.test.tolist(), strict=True))
    yield Table("error", "RMS error of a pixel, of 255", ["k", "training", "held out"], rows)
