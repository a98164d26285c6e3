"""The whole report: ten sections, from one study."""

from eigenfaces.analysis.page.blocks import Report, Section, Sheet
from eigenfaces.analysis.sections.components import eigenfaces, reconstructions, variance
from eigenfaces.analysis.sections.data import data
from eigenfaces.analysis.sections.grouping import grouping
from eigenfaces.analysis.sections.limits import limits
from eigenfaces.analysis.sections.parts import Writer, attempt
from eigenfaces.analysis.sections.positions import maps, scores
from eigenfaces.analysis.sections.recognising import recognition
from eigenfaces.analysis.sections.refusing import refusing
from eigenfaces.analysis.study import Study
from eigenfaces.datasets.dataset import Progress

SECTIONS: dict[str, Writer] = {
    "The data": data,
    "Mean face and eigenfaces": eigenfaces,
    "Variance": variance,
    "Reconstructions": reconstructions,
    "Scores": scores,
    "Maps": maps,
    "Clusters and zones": grouping,
    "Recognition": recognition,
    "Face or not, known or not": refusing,
    "Groups, limits and ethics": limits,
}


def build_report(study: Study, title: str, progress: Progress | None = None) -> Report:
    """`page.html.to_html` makes a page of the result, and `page.assets.to_assets` makes files of it."""
    sections = []
    for done, (name, write) in enumerate(SECTIONS.items()):
        if progress is not None:
            progress(name, done, len(SECTIONS))
        sections.append(Section(name, attempt(write(study))))
    faces = study.faces
    height, width = faces.pixels.shape[1:3]
    facts = [(f"{len(faces):,}", "pictures"), (f"{width}×{height}", "pixels")]
    if faces.labels is not None:
        facts.insert(1, (f"{len(set(faces.labels)):,}", "labels"))
    # The eigenfaces where there are any, else the samples.
    sheets = [
        block
        for section in (sections[1], sections[0])
        for block in section.blocks
        if isinstance(block, Sheet)
    ]
    return Report(title, facts, sheets[0].strips[0].tiles[:5], sections)
