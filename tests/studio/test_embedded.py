import ipaddress
import json
import stat

import pytest

from termloop import TermloopError
from termloop.studio.embedded import Login, banned_subnets, load_login


def test_only_the_backend_address_is_exempt_from_the_banned_subnets():
    networks = list(map(ipaddress.ip_network, banned_subnets("127.0.0.1")))
    ipv4_addresses = ["127.0.0.1", "127.0.0.2", "10.1.2.3", "169.254.1.1", "192.168.0.1"]
    addresses = map(ipaddress.ip_address, [*ipv4_addresses, "::1", "::ffff:127.0.0.1", "fe80::1"])
    allowed = [str(address) for address in addresses if not any(address in network for network in networks)]
    assert allowed == ["127.0.0.1"]


def test_a_new_login_is_stored_privately_with_the_released_keys(tmp_path):
    path = tmp_path / "label-studio/login.json"
    login = load_login(path.parent)
    expected = {"email": "lead@termloop.local", "password": login.password, "token": login.token}
    assert path.read_text() == json.dumps(expected, indent=2) + "\n"
    assert (len(login.password), len(login.token)) == (20, 40)
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o600, 0o700)
    assert load_login(path.parent) == login


def test_a_stored_login_is_read_by_its_released_keys(tmp_path):
    (tmp_path / "login.json").write_text('{"token": "c", "password": "b", "email": "a"}')
    assert load_login(tmp_path) == Login(email="a", password="b", token="c")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff",
        b"[]",
        b'{"email": "a", "password": "hunter2"}',
        b'{"email": "a", "password": "hunter2", "token": null}',
        b'{"email": "a", "password": "hunter2", "token": "c", "extra": ""}',
    ],
)
def test_a_damaged_login_is_kept_and_reported_without_its_password(tmp_path, content):
    (tmp_path / "login.json").write_bytes(content)
    with pytest.raises(TermloopError, match=r"login\.json does not hold") as raised:
        load_login(tmp_path)
    assert "hunter2" not in str(raised.getrepr(style="native"))
    assert (tmp_path / "login.json").read_bytes() == content
