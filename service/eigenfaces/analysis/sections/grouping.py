"""Section 7: clusters of faces, zones of pixels, and the middle of the picture against its surround."""

from contextlib import suppress

import numpy as np

from eigenfaces.analysis.attributes import Attribute, attributes_of, correlations
from eigenfaces.analysis.clusters import Clustering, cluster_faces, cluster_pixels
from eigenfaces.analysis.mask import central_oval, masked, varying_pixels
from eigenfaces.analysis.page.blocks import Chart, Plot, Series, Share, Sheet, Strip, Table
from eigenfaces.analysis.page.style import distinct_colours, shortened
from eigenfaces.analysis.recognition import held_out
from eigenfaces.analysis.sections.components import eigenface_tiles
from eigenfaces.analysis.sections.parts import Blocks, attempt, caption_of, sampled, tile
from eigenfaces.analysis.sections.positions import correlation_map
from eigenfaces.analysis.study import Study, components_for, mean_face
from eigenfaces.core.arrays import Indices
from eigenfaces.core.text import plural
from eigenfaces.errors import DatasetError

_MEMBERS = 7
_MOST_CLUSTERS = 60
_MOST_ZONES = 12


def grouping(study: Study) -> Blocks:
    study.space  # noqa: B018 (without one, the whole section is left out)
    yield from attempt(_faces(study), "Clusters of faces")
    yield from attempt(_zones(study), "Zones of the face")
    yield from attempt(_mask(study), "Under a central mask")


def _faces(study: Study) -> Blocks:
    faces = study.sample
    clusters = cluster_faces(study.scores[:, : study.k], study.clusters)
    chosen, counts = clusters.chosen, list(clusters.tried)
    why = "the best silhouette of those tried" if study.clusters is None else "as asked"
    if study.clusters not in (None, clusters.count):
        why = "the most that these pictures allow"
    yield (
        f"k-means groups the pictures by their first {plural(study.k, 'score')}, and never sees a label. "
        "Natural groups show as an elbow in the first curve and a peak in the second; a silhouette under "
        f"about 0.25 means that the clusters run into each other. With {clusters.count} clusters ({why}) it "
        f"is {chosen.silhouette:.2f}, and {chosen.unexplained:.0%} of the variance is left within them."
        + sampled(len(faces), len(study.faces))
    )
    unexplained = [each.unexplained for each in clusters.tried.values()]
    silhouettes = [each.silhouette for each in clusters.tried.values()]

    elbow = [
        Series("", [1, *counts], [1, *unexplained]),
        Series("chosen", [clusters.count], [chosen.unexplained], "ring"),
    ]
    peak = [Series("", counts, silhouettes), Series("chosen", [clusters.count], [chosen.silhouette], "ring")]

    yield Chart(
        "cluster-counts",
        [
            Plot(
                "Elbow",
                "clusters",
                "variance left within clusters",
                elbow,
                x_scale="count",
                y_scale="share",
            ),
            Plot("Silhouette", "clusters", "mean silhouette", peak, x_scale="count"),
        ],
    )
    strips, groupings = [], [each for each in attributes_of(faces) if not each.is_identifier]
    for number, members in enumerate(chosen.members[:_MOST_CLUSTERS], 1):
        heading = f"Cluster {number}\n{plural(len(members), 'picture')}"
        heading += "".join(f"\n{_commonest(attribute, members)}" for attribute in groupings[:1])
        mean = tile(study.picture(mean_face(faces.take(members))), "mean")
        strips.append(
            Strip(
                heading,
                [
                    mean,
                    *(
                        tile(faces.pixels[index], caption_of(faces, index))
                        for index in members[:_MEMBERS].tolist()
                    ),
                ],
            )
        )
    which = "Each cluster's" if len(strips) == len(chosen.members) else f"The {len(strips)} largest clusters:"
    yield Sheet("clusters", f"{which} mean face and most typical members", strips, across=_MEMBERS + 1)
    rows = list(zip(counts, map(Share, unexplained), silhouettes, strict=True))
    yield Table(
        "cluster-counts",
        "Elbow and silhouette",
        ["clusters", "variance left", "silhouette"],
        rows,
        folded=True,
    )
    membership = [
        (number, faces.names[index]) for number, members in enumerate(chosen.members, 1) for index in members
    ]
    yield Table("cluster-members", "Every picture's cluster", ["cluster", "picture"], membership)


def _commonest(attribute: Attribute, members: Indices) -> str:
    counts = np.bincount(attribute.members[members])
    if counts.max() < len(members) / 5:
        return "mixed"
    return f"{counts.max() / len(members):.0%} {shortened(attribute.groups[counts.argmax()], 24)}"


def _zones(study: Study) -> Blocks:
    zones = cluster_pixels(study)
    count = len(zones.brightness)
    areas = np.bincount(zones.of_pixel.ravel()) / zones.of_pixel.size
    liveliest = int(np.argmax(zones.deviation))
    yield (
        "Turned on its side, k-means groups pixels that brighten and darken together from picture to "
        "picture. It is never told where a pixel lies, so any shapes come from the pictures alone. Of these "
        f"{count} zones, zone {liveliest + 1} varies most, by {zones.deviation[liveliest]:.0f} of 255, and "
        f"covers {areas[liveliest]:.0%} of the picture."
        + sampled(zones.faces, len(study.faces))
        + (f" It takes one pixel in {zones.stride} across and down." if zones.stride > 1 else "")
    )
    mean = study.picture(mean_face(study.sample))[:: zones.stride, :: zones.stride]
    mean = np.broadcast_to(np.atleast_3d(mean), (*mean.shape[:2], 3))
    palette = distinct_colours(count)
    painted = palette[zones.of_pixel]
    tinted = (0.55 * mean + 0.45 * painted).astype(np.uint8)
    faded = (170 + mean // 3).astype(np.uint8)
    tiles = [tile(painted, "all zones"), tile(tinted, "over the mean")]
    tiles += [
        tile(np.where((zones.of_pixel == zone)[..., None], tinted, faded), f"zone {zone + 1}")
        for zone in range(min(count, _MOST_ZONES))
    ]
    yield Sheet("zones", "Pixels that vary together", [Strip("", tiles)], across=7)
    rows = list(zip(range(1, count + 1), map(Share, areas), zones.brightness, zones.deviation, strict=True))
    yield Table("zones", "The zones", ["zone", "area", "mean brightness", "standard deviation"], rows)


def _mask(study: Study) -> Blocks:
    if not study.mask:
        raise DatasetError(
            "Add --mask to repeat the analysis on the middle of each picture, and on the rest."
        )
    oval = central_oval(*study.faces.pixels.shape[1:3])
    regions = {"whole": np.ones_like(oval), "middle": oval, "surround": ~oval}
    varies = varying_pixels(study.sample)
    for name, keep in regions.items():
        if not varies[keep].any():
            raise DatasetError(f"No pixel of the {name} varies from picture to picture.")
    strips, cluster_strips, links, rows, rates = [], [], [], [], {}
    for name, keep in regions.items():
        part = study if name == "whole" else masked(study, keep)
        mean = tile(part.picture(mean_face(part.faces)), "mean")
        strips.append(Strip(name, [mean, *eigenface_tiles(part, part.space, 6)]))
        links += [(f"{each.attribute.name}, {name}", each) for each in correlations(part)]
        silhouette = None
        with suppress(DatasetError):  # the parts on clusters and on recognition say why
            clustering = cluster_faces(part.scores[:, : part.k], study.clusters).chosen
            cluster_strips.append(_cluster_means(study, name, clustering))
            silhouette = clustering.silhouette
        with suppress(DatasetError):
            rates[name] = Share(held_out(part, [part.k])[0].accuracy)
        first = Share(part.space.explained_variance_ratio[0])
        rows.append(
            (name, Share(keep.mean()), first, components_for(part.space, 0.85), silhouette, rates.get(name))
        )
    yield (
        f"The middle is an oval over {oval.mean():.0%} of the picture; in a portrait, the surround is hair, "
        "clothes and background. Whatever the surround can do alone is not owed to the face. "
        + (
            f"The nearest neighbour is right for {rates['whole']:.1%} of whole test pictures, for "
            f"{rates['middle']:.1%} by the middle alone, and for {rates['surround']:.1%} by the surround "
            "alone."
            if len(rates) == len(regions)
            else f"The first component holds {rows[0][2]:.1%} of the variance in whole pictures, "
            f"{rows[1][2]:.1%} in the middle and {rows[2][2]:.1%} in the surround."
        )
    )
    columns = [""] * max(len(strip.tiles) for strip in strips)
    yield Sheet("mask", "The mean and the leading eigenfaces of each region", strips, columns)
    heads = ["region", "area", "first component", "components for 85%", "silhouette", "recognised"]
    yield Table("mask", "The regions compared", heads, rows)
    if cluster_strips:
        yield Sheet(
            "mask-clusters",
            "The largest clusters that each region gives, as means of whole pictures",
            cluster_strips,
            across=_MEMBERS + 1,
        )
    if links:
        links.sort(key=lambda link: link[1].attribute.name)
        yield Chart(
            "mask-correlations", [correlation_map("Correlations with each region's own components", links)]
        )


def _cluster_means(study: Study, region: str, clustering: Clustering) -> Strip:
    tiles = [
        tile(study.picture(mean_face(study.sample.take(members))), plural(len(members), "picture"))
        for members in clustering.members[: _MEMBERS + 1]
    ]
    return Strip(f"{region}\n{len(clustering.members)} clusters", tiles)
