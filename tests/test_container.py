"""What the container files must agree on with the code. No image is built."""

import json
import re
import socket
import subprocess
import sys
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from django.core.validators import URLValidator
from typer.main import get_command

from termloop.cli.main import create_cli
from termloop.studio.addresses import LOOPBACK, Host
from termloop.studio.backend.app import create_app, serve_app
from termloop.studio.backend.credentials import BackendLogin
from termloop.studio.embedded import FEATURE_FLAGS, Login, build_environment

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())
TERMLOOP, STUDIO = COMPOSE["services"]["termloop"], COMPOSE["services"]["label-studio"]
ADDRESS = TERMLOOP["networks"]["default"]["ipv4_address"]


def parse_instruction(instruction):
    return json.loads(re.search(rf"^{instruction} .*?(\[.*\])$", DOCKERFILE, re.MULTILINE)[1])


def test_the_start_command_parses_and_names_the_services():
    name, *arguments = parse_instruction("CMD")
    options = get_command(create_cli()).commands[name].make_context(name, arguments).params
    studio, backend = urlsplit(options["label_studio"]), urlsplit(options["backend_url"])
    assert COMPOSE["services"][studio.hostname]["ports"][0].endswith(f":{studio.port}")
    assert backend.hostname in TERMLOOP["networks"]["default"]["aliases"]
    assert TERMLOOP["ports"][0].endswith(f":{backend.port}")
    URLValidator()(f"{backend.geturl()}/webhook")  # as Label Studio does
    assert f":{backend.port}/health" in parse_instruction("HEALTHCHECK")[-1]


def test_the_health_check_passes_only_while_the_backend_is_up(project):
    with socket.create_server((LOOPBACK, 0)) as listener:
        script = parse_instruction("HEALTHCHECK")[-1].replace("9090", str(listener.getsockname()[1]))
        with serve_app(create_app(project, [], BackendLogin("secret"), None), listener):
            assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 1


def test_compose_has_the_embedded_security_settings(tmp_path):
    embedded_environment = build_environment(Login("", "", ""), tmp_path, Host(LOOPBACK, LOOPBACK), ADDRESS)
    guards = {
        name: value
        for name, value in embedded_environment.items()
        if re.search("SIGNUP|ANALYT|_CHECK|SENTRY|SUBNETS", name)
    }
    assert len(guards) == 7
    assert (guards | FEATURE_FLAGS).items() <= STUDIO["environment"].items()
    (network,) = COMPOSE["networks"]["default"]["ipam"]["config"]
    assert ip_address(ADDRESS) in ip_network(network["subnet"])
    assert ip_address(ADDRESS) not in ip_network(network["ip_range"])


@pytest.mark.parametrize("name", COMPOSE["services"])
def test_secrets_have_no_default_and_ports_are_local(name):
    service = COMPOSE["services"][name]
    secrets = [value for key, value in service["environment"].items() if key.endswith(("PASSWORD", "TOKEN", "KEY"))]
    assert secrets
    for secret in secrets:
        variable = re.fullmatch(r"\$\{(\w+):\?.*\}", secret)[1]
        assert f"\n{variable}=\n" in (ROOT / ".env.example").read_text()
    # The only variable in a command is the user name, which the container's shell expands.
    assert "$" not in str(service.get("command", "")).replace("$${LABEL_STUDIO_USERNAME,,}", "")
    assert all(LOOPBACK in port for port in service.get("ports", []))


def test_label_studio_is_the_tested_version():
    assert f'name = "label-studio"\nversion = "{STUDIO["image"].partition(":")[2]}"' in (ROOT / "uv.lock").read_text()
