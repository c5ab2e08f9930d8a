import shutil

import pytest

from termloop import Project, TermloopError, export_terms, import_verdicts


@pytest.mark.parametrize("deleted_index", [0, 1, 2, -1])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_text_export_is_refused_until_both_prediction_markers_are_deleted(
    project, template_directory, tmp_path, deleted_index, encoding
):
    other_project = Project(shutil.copytree(template_directory, tmp_path / "other"))
    project.record({"impeller": True})
    export_terms(project, tmp_path / "a.txt", "predicted")
    lines = (tmp_path / "a.txt").read_text().splitlines()
    del lines[deleted_index]
    (tmp_path / "b.txt").write_text("\n".join(sorted(lines)), encoding)
    for target in (project, other_project):
        with pytest.raises(TermloopError, match="unchecked guesses"):
            import_verdicts(target, tmp_path / "b.txt")
    terms = [line for line in lines if not line.startswith("#")]
    (tmp_path / "b.txt").write_text("\n".join(terms))
    assert import_verdicts(other_project, tmp_path / "b.txt").new == len(terms)
