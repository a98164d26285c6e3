"""Which files of a folder or zip are pictures, and whose they are."""

import re
from dataclasses import replace

from eigenfaces.datasets.dataset import Dataset, Item, Skipped
from eigenfaces.datasets.names import natural_key, shown, some_of
from eigenfaces.datasets.stores import Archive, Folder
from eigenfaces.errors import PictureError
from eigenfaces.imaging.formats import SUPPORTED, format_of

_PICTURE_SUFFIX = re.compile(r"\.(jpe?g|jpe|jfif|png|webp|avif|hei[cf]|hif|tiff?|bmp|gif|p[bgpn]m)")
_DATE = re.compile(r"(19|20)\d\d([-_. ]\d\d.*)?")


def has_picture_suffix(path: str) -> bool:
    return bool(_PICTURE_SUFFIX.fullmatch(path[path.rfind(".") :].lower()))


def list_pictures(store: Folder | Archive, name: str) -> Dataset:
    """Every picture at any depth, not yet labelled. Only files without a picture's extension are opened."""
    dataset = Dataset(name, [])
    folders = []
    for path in store.paths(dataset.skipped):
        if path.endswith("/"):
            folders.append(path)
        elif reason := _why_not_a_picture(store, path):
            dataset.skipped.append(Skipped(path, reason))
        else:
            dataset.items.append(Item(shown(path), None, store, path))
    dataset.items.sort(key=lambda item: natural_key(item.name))
    dataset.skipped += [
        Skipped(folder, "The folder holds no pictures.") for folder in _empty(folders, dataset)
    ]
    dataset.skipped = [replace(entry, name=shown(entry.name)) for entry in dataset.skipped]
    dataset.skipped.sort(key=lambda entry: natural_key(entry.name))
    return dataset


def unwrap(dataset: Dataset, own_name: str | None) -> int:
    """Drop from the names any folders that only wrap the data set, and return how many there were.

    Zipping a folder wraps its content in one that has the zip's `own_name`.
    """
    depth = 0
    while wrapper := _wrapper([item.name for item in dataset.items], None if depth else own_name):
        for item in dataset.items:
            item.name = item.name.removeprefix(f"{wrapper}/")
        for entry in dataset.skipped:
            entry.name = entry.name.removeprefix(f"{wrapper}/")
        if depth or wrapper != own_name:
            dataset.notes.append(
                f"Everything is inside {wrapper!r}, which was taken for a wrapper, not a person."
            )
        depth += 1
    return depth


def label_by_folder(dataset: Dataset, depth: int) -> None:
    """A folder of folders has a person in each; a flat folder has no labels. Most of the pictures decide."""
    loose = [item for item in dataset.items if "/" not in item.name]
    filed = [item for item in dataset.items if "/" in item.name]
    if len(loose) > len(filed):
        dataset.items, strays = loose, filed
        reason = "It is in a subfolder, while most pictures lie in one flat folder."
    else:
        dataset.items, strays = filed, loose
        reason = "It is in nobody's folder. Move it into its person's."
        for item in filed:
            item.label = str(item.key).split("/", depth + 1)[depth]
        if nested := {item.name.partition("/")[0]: None for item in filed if item.name.count("/") > 1}:
            dataset.notes.append(f"Folders inside {some_of(nested, 3)} count as that same person's.")
    dataset.skipped += [Skipped(item.name, reason) for item in strays]


def _why_not_a_picture(store: Folder | Archive, path: str) -> str | None:
    try:
        if has_picture_suffix(path) or format_of(store.head(path)):
            return None
    except PictureError as error:
        return str(error)
    if path.lower().endswith((".csv", ".tsv", ".npy")):
        return "It is not a picture. To read it as a table or a matrix, give its own path as the data set."
    return f"It is not a {SUPPORTED} picture."


def _empty(folders: list[str], dataset: Dataset) -> list[str]:
    """The outermost folders that have no picture at any depth."""
    used = {""}
    for folder in {str(item.key).rpartition("/")[0] for item in dataset.items}:
        while folder not in used:
            used.add(folder)
            folder = folder.rpartition("/")[0]
    empty = {path[:-1] for path in folders} - used
    return [f"{folder}/" for folder in empty if folder.rpartition("/")[0] not in empty]


def _wrapper(names: list[str], own_name: str | None) -> str | None:
    """The folder that holds everything, unless it looks like the folder of a data set's only person."""
    top = names[0].partition("/")[0] if names else ""
    if not names or not all(name.startswith(f"{top}/") for name in names):
        return None
    inner = [name.split("/", 2)[1] for name in names if name.count("/") > 1]
    loose, folders = len(names) - len(inner), set(inner)
    if top == own_name:
        return top
    if all(map(_DATE.fullmatch, folders)):  # no folders, or one person's pictures sorted by date
        return None
    return top if not loose or (len(folders) > 1 and loose < len(inner)) else None
