import pytest

from support import MANUAL, OFFLINE_SETTINGS
from termloop import Document
from termloop.pipeline.build import analyze_documents


@pytest.fixture(scope="session")
def analysis():
    return analyze_documents([Document(name, text) for name, text in MANUAL.items()], OFFLINE_SETTINGS)
