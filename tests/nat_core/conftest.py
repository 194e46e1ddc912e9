import pytest
import torch

from backend.models.catalogue import SHIPPED, T5_SMALL
from nat_core.loading import load_runtime
from nat_core.model.backbone.loading import load_backbone
from nat_core.model.config import read_config
from nat_core.model.vocabulary import Vocabulary


@pytest.fixture(scope="package")
def vocabulary():
    return Vocabulary(load_backbone(T5_SMALL).subwords)


@pytest.fixture(scope="package")
def shipped():
    return load_runtime(read_config(SHIPPED / "en-fr"), SHIPPED / "en-fr", torch.device("cpu"))
