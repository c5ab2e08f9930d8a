import pytest


def test_only_the_rendered_text_is_read(read_blocks):
    page = (
        "---\n# a note\ntitle: front matter\n---\n# Fuel system\n"
        "The **fuel** [pump](http://example.org/x) feeds\nthe `rail_id`.\n\n"
        "```\nsecret code\n```\n\n| inlet valve | outlet valve |\n|---|---|\n| a | b |\n\n"
        "- shaft seal\n- brake disc\n\n"
        "<!-- a comment -->\n\n<div><b>drain</b> &amp;\nplug</div>\n\nRun <code>x y</code>\n"
    )
    assert read_blocks("a.md", page) == [
        "Fuel system",
        "The fuel pump feeds the `rail_id`.",
        *["inlet valve", "outlet valve", "a", "b", "shaft seal", "brake disc", "drain & plug", "Run `x y`"],
    ]


@pytest.mark.parametrize(
    "front_matter", ["+++\ntitle = 'Pumps'\n+++", "---\nsummary: |\n  Pumps\n  ---\n  Valves\nauthor: Ann\n---"]
)
def test_front_matter_is_dropped(read_blocks, front_matter):
    assert read_blocks("a.md", f"{front_matter}\nThe fuel pump.") == ["The fuel pump."]


def test_front_matter_may_end_with_three_dots(read_blocks):
    assert read_blocks("a.md", "---\ntitle: Pumps\n...\nThe fuel pump.\n\n---\nThe seal.") == [
        "The fuel pump.",
        "The seal.",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nThe fuel pump.\n\n---\nThe brake disc.", ["The fuel pump.", "The brake disc."]),
        ("---\nNote: drain the tank.\n\nPumps\n-----\n", ["Note: drain the tank.", "Pumps"]),
    ],
)
def test_a_leading_horizontal_rule_is_not_front_matter(read_blocks, text, expected):
    assert read_blocks("a.md", text) == expected
