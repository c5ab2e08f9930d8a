from termloop.io.archives import parse_xml


def test_an_external_entity_is_not_expanded(save_file):
    secret = save_file("secret.txt", "password")
    root = parse_xml(f'<!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}">]><a>pump &x;</a>'.encode(), "a.xml")
    assert "".join(root.itertext()) == "pump &x;"
