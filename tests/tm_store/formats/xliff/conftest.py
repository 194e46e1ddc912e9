from functools import partial

import pytest

from tests.tm_store.formats.xliff.samples import Sample


@pytest.fixture
def sample(tmp_path):
    return partial(Sample, tmp_path / "job.xlf")
