from support import index_text


def test_display_name_is_the_most_frequent_form_decapitalized():
    index = index_text("Rotating assemblies wear. Rotating assemblies hum. A rotating assembly by Acme.")
    assert [index.get_term(candidate) for candidate in index.find_candidates(["rotating assembly", "acme"])] == [
        "rotating assemblies",
        "Acme",
    ]
