import os

import pytest

from support import VERDICTS
from termloop import Project
from termloop.project.storage import cache


def corrupt_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage", [os.unlink, corrupt_byte, lambda path: os.truncate(path, 100), lambda path: os.truncate(path, 0)]
)
def test_a_damaged_cache_is_rebuilt(project, damage):
    project.record(VERDICTS | {"state of the art in braking is": True})
    before = list(project.entries("all"))
    for path in (project.folder / "cache").iterdir():
        damage(path)
    assert list(Project(project.folder).entries("all")) == before


def test_a_cache_of_another_version_is_rebuilt(project, monkeypatch):
    (path,) = project.folder.glob("cache/catalogue.*")
    candidate_count, stale_bytes = len(project.snapshot.index), path.read_bytes()
    monkeypatch.setattr(cache, "CACHE_VERSION", cache.CACHE_VERSION + 1)
    assert len(Project(project.folder).snapshot.index) == candidate_count
    assert path.read_bytes() != stale_bytes
