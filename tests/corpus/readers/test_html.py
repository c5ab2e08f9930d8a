import pytest


def test_only_the_visible_text_is_read(read_blocks):
    page = """<!doctype html><title>Tab title</title><style>p { margin: 0 }</style><script>let a = "<p>b</p>"</script>
        <header><nav><a href="/">Home page</a></nav><h1>Fuel system<a class="headerlink">¶</a></h1></header>
        <div role="navigation">Site map</div><p hidden>Secret</p><p style="display: none">Secret</p>
        <article><p>The <b>fu</b>el&nbsp;<a href="https://example.org">pump</a><sup>[1]</sup> feeds
        the <!-- comment --><del>old </del>hy&shy;draulic ram<br>Second line <code>rail <tt>id</tt></code>
        <pre><code>secret code</code></pre><ul><li>shaft seal<li>brake disc</ul>
        <table><tr><td>inlet valve<td>CO<sub>2</sub> trap</table><footer>A note</footer></article>
        <footer>Cookie policy</footer>"""
    assert read_blocks("a.html", page) == [
        *["Fuel system", "The fuel pump feeds the hydraulic ram", "Second line `rail id`"],
        *["shaft seal", "brake disc", "inlet valve", "CO2 trap", "A note"],
    ]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="koi8-r">', "koi8-r", "Топливный насос"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-1">', "cp1252", "mise en œuvre"),
        ('<?xml version="1.0" encoding="iso-8859-15"?>', "iso-8859-15", "mise en œuvre"),
        ('<meta charset="iso-8859-1">', "utf-8", "l’étanchéité"),
        ('<meta charset="iso-8859-1">', "utf-16", "l’étanchéité"),
        ('<meta charset="utf-8">', "cp1252", "Le contrôle de l’étanchéité"),
        ('<meta charset="unheard-of">', "utf-8-sig", "l’étanchéité"),
        ("", "utf-8", "l’étanchéité"),
    ],
)
def test_a_page_is_decoded_whether_its_declared_charset_is_right_or_wrong(read_blocks, declaration, encoding, text):
    assert read_blocks("a.htm", f"{declaration}<p>{text}</p>".encode(encoding)) == [text]


def test_unclosed_tags_lose_no_text(read_blocks):
    assert read_blocks("a.html", "<div><font>" * 3000 + "fuel pump</html><p>brake disc") == ["fuel pump", "brake disc"]


def test_a_page_with_no_text_is_rejected(get_read_error):
    assert "holds no text" in get_read_error("a.html", "<!-- nothing -->")
