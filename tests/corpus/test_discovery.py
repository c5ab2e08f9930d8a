from termloop import read_documents


def test_directories_are_read_recursively_and_every_skipped_file_is_reported(tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    (tmp_path / "a.TXT").write_text("Fuel pump.")
    (tmp_path / "deep/er/b.md").write_text("Brake *disc*.")
    (tmp_path / "deep/copy.txt").write_text("Fuel  pump.\n")
    (tmp_path / "empty.txt").write_text(" \n")
    (tmp_path / "photo.txt").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (tmp_path / "slides.pptx").write_bytes(b"PK")
    (tmp_path / ".hidden.txt").write_text("Hidden.")
    result = read_documents([tmp_path, tmp_path / "a.TXT"])
    assert [document.text for document in result.documents] == ["Fuel pump.", "Brake disc."]
    reasons = "\n".join(result.skipped)
    assert len(result.skipped) == 4
    phrases = ["copy.txt has the same text", "empty.txt holds no text", "photo.txt is a binary", "slides.pptx is a"]
    for phrase in phrases:
        assert phrase in reasons


def test_a_project_inside_the_directory_is_not_read(tmp_path, project):
    (project.folder / "notes.txt").write_text("Not a document.")
    (tmp_path / "a.txt").write_text("Fuel pump.")
    result = read_documents([tmp_path])
    assert (len(result.documents), result.skipped) == (1, [])
