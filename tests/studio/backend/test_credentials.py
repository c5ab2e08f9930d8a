import json

import pytest

from termloop.studio.backend.credentials import BackendLogin, load_backend_login


@pytest.mark.parametrize(
    "content", [b"", b"\xff", b"[]", b'{"password": "", "port": 1}', b'{"password": "a", "port": "1"}']
)
def test_a_damaged_backend_login_is_replaced(tmp_path, content):
    (tmp_path / "backend.json").write_bytes(content)
    login, port = load_backend_login(tmp_path)
    assert (len(login.password), load_backend_login(tmp_path)) == (32, (login, port))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edited_backend_login_is_kept(tmp_path, encoding):
    (tmp_path / "backend.json").write_text(json.dumps({"password": "secret", "port": 9090, "note": ""}), encoding)
    assert load_backend_login(tmp_path) == (BackendLogin("secret"), 9090)
