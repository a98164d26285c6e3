"""What a model is, in words."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from eigenfaces.cli.options import DEFAULT_MODEL, Gallery, Json
from eigenfaces.cli.output import percent, print_json, say
from eigenfaces.core.answers import ModelInfo
from eigenfaces.core.text import plural


def info(
    model: Annotated[
        Path, Argument(metavar="[MODEL]", envvar="EIGENFACES_MODEL", help="The model's folder.")
    ] = DEFAULT_MODEL,
    gallery: Gallery = None,
    as_json: Json = False,
) -> None:
    """Describe a model and count its gallery."""
    from eigenfaces.engine import Engine

    with Engine.load(model, gallery) as engine:
        facts, notes = engine.info(), engine.model.notes
    if as_json:
        print_json(facts)
    else:
        say(f"Model {facts.id} in {model}", *describe_model(facts), *notes)


def describe_model(model: ModelInfo) -> list[str]:
    tone = "colour" if model.channels == 3 else "grey"
    held = percent(sum(model.explained_variance_ratio))
    known = (
        plural(model.people, "class", "classes")
        if model.classify
        else plural(model.people, "person", "people")
    )
    pictures = plural(model.training_faces, "picture")
    facts = {
        "Learnt from": f"{pictures}, at {model.width}x{model.height} in {tone}",
        "Framing": "photos, in which the face is found" if model.detect else "whole pictures, as ready crops",
        "Face space": f"{plural(model.components, 'eigenface')}, with {held} of the variance",
        "Matcher": model.matcher,
        "Gallery": f"{plural(model.faces, 'face')} of {known}"
        if model.faces
        else "empty: nobody is named yet",
        "Expect": _expectation(model),
    }
    if not model.classify:
        facts["Threshold"] = f"set for a false accept rate of {model.false_accept_rate:g}"
    return [f"  {name:<12} {fact}" for name, fact in facts.items()]


def _expectation(model: ModelInfo) -> str:
    if model.classify:
        return "not measured: eigenfaces evaluate --classify does that"
    expected = model.expected
    shares = {
        "the right label is nearest for {} of new faces": expected.rank1,
        "{} are named rightly" if expected.rank1 else "{} of new faces are named rightly": expected.named,
        "{} of strangers get a name": expected.false_accept_rate,
    }
    measured = [words.format(percent(share)) for words, share in shares.items() if share is not None]
    return "; ".join(measured) or "too few labelled pictures to measure"
