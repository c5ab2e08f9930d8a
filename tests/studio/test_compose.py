"""The Label Studio service's command from `compose.yaml`, without Docker and with a stub for uWSGI."""

import os
import shlex
import subprocess
from pathlib import Path

import httpx
import yaml

from termloop.studio.addresses import LOOPBACK, Host
from termloop.studio.embedded import LAUNCHER_PATH, Login, build_environment
from termloop.studio.installation import install_label_studio

SERVICE = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())["services"]["label-studio"]
# The `label-studio` command, which may connect only to the address in its second argument.
GUARDED_MAIN = """
import runpy, sys
runpy.run_path(sys.argv.pop(1))["restrict_name_resolution"](sys.argv.pop(1))
from label_studio.server import main
main()
"""


def test_a_capitalized_user_name_can_log_in_and_uwsgi_serves_the_published_port(team_studio, tmp_path):
    guarded_command = [install_label_studio(), "-I", "-c", GUARDED_MAIN, LAUNCHER_PATH, team_studio.backend_url]
    for name, command in {"label-studio": shlex.join(map(str, guarded_command)), "uwsgi": "echo uwsgi"}.items():
        (tmp_path / name).write_text(f'#!/bin/sh\n{command} "$@"\n')
        (tmp_path / name).chmod(0o700)
    login = Login("Compose.Lead@Example.org", "compose-password", "c" * 40)
    variables = build_environment(login, team_studio.folder, Host(LOOPBACK, LOOPBACK), None)
    variables["PATH"] = os.pathsep.join([str(tmp_path), variables["PATH"]])
    command = [argument.replace("$$", "$") for argument in SERVICE["command"]]
    output = subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout
    container_port = SERVICE["ports"][0].rpartition(":")[2]
    assert f"uwsgi --http 0.0.0.0:{container_port} " in output

    with httpx.Client(base_url=team_studio.url, trust_env=False, timeout=60) as client:
        client.get("/user/login/")
        form = {"email": login.email, "password": login.password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        client.post("/user/login/", data=form)
        assert client.get("/api/current-user/token").json() == {"token": login.token}
