import pytest
from support.pictures import photo_of
from support.processes import Service


@pytest.fixture(scope="session")
def service(eigen_model, tmp_path_factory):
    """One service with default settings. Tests that use it leave the sample's people as they are."""
    running = Service.start(eigen_model, folder=tmp_path_factory.mktemp("shared"))
    yield running
    running.stop()


@pytest.fixture(scope="session")
def http(service):
    return service.http


@pytest.fixture(scope="session")
def face(sample_dir):
    """A picture of s7 that the models have not seen."""
    return (sample_dir / "test/s7/9.png").read_bytes()


@pytest.fixture(scope="session")
def other_face(sample_dir):
    return (sample_dir / "test/s21/9.png").read_bytes()


@pytest.fixture(scope="session")
def photo(face):
    """Twelve megapixels, with s7 in the middle."""
    return photo_of(face, (4000, 3000))
