import socket
from dataclasses import replace

import numpy as np
import pytest
from distributed import Client, LocalCluster

from benchmarks.typesetting import write_pdf
from support import MANUAL, OFFLINE_SETTINGS
from termloop import Project, TermloopError, on_cluster, parallel, read_documents
from termloop.candidates import counting
from termloop.corpus import loader
from termloop.nlp import sharding
from termloop.pipeline.build import analyze_documents


@pytest.fixture
def documents(tmp_path):
    directory = tmp_path / "documents"
    directory.mkdir()
    for name, text in MANUAL.items():
        (directory / name).write_text(text)
    write_pdf(
        directory / "weir.pdf", ["A sluice gate holds the water back, and the fuel pump drains the weir pool."] * 3
    )
    return directory


def force_small_chunks(monkeypatch):
    monkeypatch.setattr(loader, "_MAX_SERIAL_BYTES", 0)
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 300)
    monkeypatch.setattr(counting, "CHUNK_TOKENS", 40)


def get_all_attestations(index):
    return index.get_attestations(np.arange(len(index)))


def assert_same_candidates(expected, actual):
    """Each argument is an `Analysis` or a `Snapshot`."""
    assert get_all_attestations(expected.index) == get_all_attestations(actual.index)
    assert expected.features.prior == pytest.approx(actual.features.prior, abs=1e-3)


def test_worker_processes_find_the_same_candidates(documents, monkeypatch, tagger):
    settings = replace(OFFLINE_SETTINGS, tagger=tagger)
    serial = analyze_documents(read_documents(documents).documents, settings)
    force_small_chunks(monkeypatch)
    assert_same_candidates(serial, analyze_documents(read_documents(documents).documents, settings))


def test_two_workers_of_a_cluster_find_the_same_candidates(documents, monkeypatch, cli):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert cli("init", "documents", "--word-table", "none", "--project", "serial")[0] == 0
        force_small_chunks(monkeypatch)
        assert cli("init", "documents", "--word-table", "none", "--dask", cluster.scheduler_address)[0] == 0
        with Client(cluster) as client:
            executed_counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert [count > 0 for count in executed_counts.values()] == [True, True]
    assert_same_candidates(Project("serial").snapshot, Project().snapshot)


def test_a_missing_cluster_is_an_error(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_TIMEOUT_SECONDS", 0.5)
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        with (
            pytest.raises(TermloopError, match="No Dask scheduler"),
            on_cluster(f"tcp://127.0.0.1:{unused_socket.getsockname()[1]}"),
        ):
            pytest.fail("connected")
