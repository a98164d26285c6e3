import pytest

from eigenfaces import Engine
from eigenfaces.datasets.find import find_pictures
from eigenfaces.training.fit import train
from eigenfaces.training.options import TrainingOptions


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Trains on a folder, and gives an engine with a fresh gallery and the faces that training read."""
    engines = []

    def run(folder, **options):
        out = tmp_path_factory.mktemp("trained") / "model"
        faces = train(find_pictures(folder), out, TrainingOptions(**options)).faces
        engines.append(Engine.load(out, out.with_name("gallery.db")))
        return engines[-1], faces

    yield run
    for engine in engines:
        engine.close()
