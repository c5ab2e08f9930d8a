"""Upgrades of a project's labeling configuration and instructions, against a real Label Studio."""

import logging
import shutil
from pathlib import Path

import pytest

from studio_servers import TeamStudio
from termloop import Project
from termloop.constants import DEFAULT_STRATEGY
from termloop.resources import get_resource_directory
from termloop.studio.client.remote_project import RemoteProject
from termloop.studio.session import connect_server
from termloop.studio.tasks.registry import create_task_kinds


@pytest.fixture
def config_directory(tmp_path, monkeypatch):
    """A copy of `label_config/`, which a test edits to imitate a later version."""
    directory = shutil.copytree(get_resource_directory() / "label_config", tmp_path / "resources/label_config")
    monkeypatch.setattr("termloop.studio.client.remote_project.get_resource_directory", lambda: directory.parent)
    return directory


@pytest.fixture
def server(team_studio, project, tmp_path, caplog, monkeypatch):
    project.id = tmp_path.name
    monkeypatch.setattr(logging.getLogger("termloop"), "propagate", True)
    caplog.set_level(logging.INFO, "termloop")
    with connect_server(team_studio.url, team_studio.login.token) as server:
        yield server


def attach_project(server, project, kind_name="sheets"):
    remote = RemoteProject(server, project, create_task_kinds(project, DEFAULT_STRATEGY)[kind_name])
    remote.attach()
    return remote


def fetch_all_tasks(remote):
    """Omits "created_ago", which Label Studio computes from the current time."""
    tasks = remote.fetch_tasks(remote.fetch_timestamps())
    for task in tasks:
        for item in (*task["annotations"], *task["predictions"]):
            item.pop("created_ago", None)
    return tasks


def write_version(config_directory, version):
    """Label Studio rewrites `<br/>` and `&`, so its copy of the instructions differs from the source."""
    for path in config_directory.iterdir():
        suffix = f"<!-- version {version} -->" if path.suffix == ".xml" else f"<br/>Q & A, version {version}"
        path.write_text(path.read_text("utf-8") + suffix + "\n", "utf-8")


def test_the_released_projects_are_upgraded_and_keep_their_tasks(tmp_path, no_backend, config_directory):
    shutil.unpack_archive(Path(__file__).parents[2] / "stored/version-1.tar.xz", tmp_path / "released")
    project = Project(tmp_path / "released/termloop-project")
    write_version(config_directory, 2)
    with (
        TeamStudio(project.folder / "label-studio", no_backend) as label_studio,
        connect_server(label_studio.url, label_studio.login.token) as server,
    ):
        for name, kind in create_task_kinds(project, DEFAULT_STRATEGY).items():
            remote = RemoteProject(server, project, kind)
            assert remote.attach_existing()
            project_id, expected_tasks = remote.id, fetch_all_tasks(remote)
            remote = attach_project(server, project, name)
            stored = server.sdk.projects.get(id=project_id)
            expected_config = (config_directory / kind.config_file).read_text("utf-8").strip()
            assert remote.label_config == stored.label_config == expected_config
            assert "version 2" in stored.expert_instruction
            assert fetch_all_tasks(remote) == expected_tasks != []


def test_each_later_version_is_installed_once(server, project, config_directory, caplog):
    for version in (2, 3, 4):
        write_version(config_directory, version)
        attach_project(server, project)
        remote = attach_project(server, project)
        stored = server.sdk.projects.get(id=remote.id)
        assert remote.label_config == stored.label_config
        assert f"version {version}" in stored.label_config
        assert f"version {version}" in stored.expert_instruction
    assert (caplog.text.count("Updated"), caplog.text.count("customised")) == (4, 0)


@pytest.mark.parametrize(
    ("custom_field", "other_field"), [("label_config", "expert_instruction"), ("expert_instruction", "label_config")]
)
def test_a_customized_field_is_kept(server, project, config_directory, caplog, custom_field, other_field):
    remote = attach_project(server, project)
    original = getattr(server.sdk.projects.get(id=remote.id), custom_field)
    customized = original.replace("Enter", "Return")
    assert customized != original
    server.sdk.projects.update(id=remote.id, **{custom_field: customized})
    write_version(config_directory, 2)
    remote = attach_project(server, project)
    remote.attach()
    stored = server.sdk.projects.get(id=remote.id)
    assert getattr(stored, custom_field) == customized
    assert "version 2" in getattr(stored, other_field)
    assert remote.label_config == stored.label_config
    assert caplog.text.count("keeps its customised") == 1


def test_a_refused_upgrade_keeps_the_previous_configuration(server, project, config_directory, caplog):
    previous_config = attach_project(server, project).label_config
    (config_directory / "sheet.xml").write_text("<View>")
    remote = attach_project(server, project)
    remote.attach()
    assert remote.label_config == previous_config != ""
    assert caplog.text.count("refused the new labeling configuration (HTTP 400)") == 1
