import pytest

from termloop import read_documents


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The hydraulic\nram lifts water.", "The hydraulic ram lifts water."),
        ("Fuel system\nPumps restart daily.", "Fuel system\nPumps restart daily."),
        ("fuel pump\nbrake disc\nshaft seal", "fuel pump\nbrake disc\nshaft seal"),
        ("Parts:\n- fuel pump\n- brake disc.", "Parts:\n- fuel pump\n- brake disc."),
        ("fuel pump\tbrake disc    shaft seal", "fuel pump\nbrake disc\nshaft seal"),
        ("fuel tank\n\npumps restart.", "fuel tank\npumps restart."),
        (
            "A long line of prose is wrapped by the editor at the\n"
            "margin, and may well break in the name of the Francis\nTurbine Company.",
            "A long line of prose is wrapped by the editor at the margin, "
            "and may well break in the name of the Francis Turbine Company.",
        ),
    ],
)
def test_wrapped_lines_are_joined_and_blocks_stay_separate(read_blocks, text, expected):
    assert read_blocks("a.txt", text) == expected.split("\n")


def test_text_with_form_feeds_has_pages(save_file):
    bodies = ["The weir feeds a large\nhydrau-", "lic ram that lifts the", "water to the tank.\n\nValves"]
    pages = (f"   Rams and weirs\n\n{body}\n\n\n     Page {number}\n\f" for number, body in enumerate(bodies, 1))
    document = read_documents(save_file("a.txt", "".join(pages))).documents[0]
    assert document.text == "The weir feeds a large hydraulic ram that lifts the water to the tank.\nValves"
    assert [document.text[start:].split()[0] for start in document.pages] == ["The", "ram", "water"]
