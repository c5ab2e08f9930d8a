import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import torch
from huggingface_hub import constants
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models

from support import MANUAL
from termloop import TermloopError
from termloop.features.embeddings import ENGLISH_TABLE, PINNED_REVISIONS, load_word_table
from termloop.features.matrices import normalize_rows


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_a_word_vector_is_the_mean_of_its_piece_embeddings(tmp_path, dtype):
    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "pump": 1, "##s": 2}, unk_token="[UNK]"))
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    table = torch.tensor([[0, 0], [2, 4], [4, 0]], dtype=dtype)
    safetensors.torch.save_file({"embeddings.word_embeddings.weight": table}, tmp_path / "model.safetensors")
    vectors, piece_counts = load_word_table(str(tmp_path), "en").embed_words(["pump", "pumps"])
    assert vectors.tolist() == [[2, 4], [3, 2]]
    assert piece_counts.tolist() == [1, 2]


def test_the_default_table_reflects_similarity_and_is_cached(monkeypatch):
    load_word_table("auto", "en")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("a cached table needs no request"))
    vectors, _ = load_word_table("auto", "en").embed_words(["heart", "cardiac", "parliament"])
    heart, cardiac, parliament = normalize_rows(vectors)
    assert heart @ cardiac > heart @ parliament + 0.2


def test_an_upstream_commit_does_not_change_the_default_table(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / f"models--{ENGLISH_TABLE.replace('/', '--')}"
    pinned_revision, new_revision = PINNED_REVISIONS[ENGLISH_TABLE], "f" * 40
    for revision in (pinned_revision, new_revision):
        (repository / "snapshots" / revision).mkdir(parents=True)
        for name in ("tokenizer.json", "model.safetensors", "config.json"):
            (repository / "snapshots" / revision / name).touch()
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(new_revision)
    assert load_word_table("auto", "en").fetch_file("config.json").parent.name == pinned_revision


@pytest.mark.parametrize("offline", ["0", "1"])
def test_a_failed_download_names_the_remedies_and_is_not_retried(tmp_path, offline):
    (tmp_path / "pumps.txt").write_text(MANUAL["pumps.txt"])
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        hub_env = {"HF_ENDPOINT": f"http://127.0.0.1:{closed_socket.getsockname()[1]}", "HF_HUB_OFFLINE": offline}
        result = subprocess.run(
            [sys.executable, "-m", "termloop", "init", "pumps.txt"],
            env=os.environ | hub_env | {"HF_HUB_CACHE": str(tmp_path / "hub")},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert result.returncode == 1
    assert "--word-table none" in result.stderr
    assert "Retry" not in result.stderr
    assert not (tmp_path / "termloop-project").exists()


def test_a_truncated_tokenizer_file_is_rejected(tmp_path):
    (tmp_path / "tokenizer.json").write_text('{"version": "1.0", ')
    save_file({"word_embeddings.weight": np.zeros((1, 2), np.float32)}, tmp_path / "model.safetensors")
    with pytest.raises(TermloopError, match="not copied whole"):
        load_word_table(str(tmp_path), "en").embed_words(["pump"])


def test_a_directory_without_a_table_is_rejected(tmp_path):
    with pytest.raises(TermloopError, match=r"tokenizer\.json"):
        load_word_table(str(tmp_path), "en")
