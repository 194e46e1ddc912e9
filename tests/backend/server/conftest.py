import pytest

from tests.backend.server.client import Client
from tests.processes import RETOUCHE, load_demo, running, wait_for_model


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """The address of a real `retouche serve`, with the demo memory and the shipped model."""
    home = load_demo(tmp_path_factory.mktemp("served"))
    with running(*RETOUCHE, "serve", "--port", "0", home=home) as process:
        wait_for_model(process.url)
        yield process.url


@pytest.fixture
def client(server):
    with Client(server) as connected:
        yield connected
