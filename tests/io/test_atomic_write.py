import os
import stat

import pytest

from termloop import TermloopError, export_terms


def test_permissions_and_symbolic_links_are_preserved(project, tmp_path):
    target, link = tmp_path / "target.txt", tmp_path / "link.txt"
    target.touch()
    link.symlink_to(target.name)
    for mode, term in ((0o600, "impeller"), (0o664, "cavitation")):
        target.chmod(mode)
        project.record({term: True})
        export_terms(project, link)
        assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (True, mode)
        assert term in target.read_text()


def test_a_pipe_is_not_replaced(project, tmp_path):
    os.mkfifo(tmp_path / "a.csv")
    with pytest.raises(TermloopError, match="pipe"):
        export_terms(project, tmp_path / "a.csv", force=True)
