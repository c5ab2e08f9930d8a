from support import extract_forms, index_text


def test_acronym_is_not_a_stop_word_and_heading_is_not_an_acronym():
    index = index_text("WHO guidance, for those who travel\nTHE FUEL PUMP\nThe fuel pump")
    who, pump = index.find_candidates(["WHO", "fuel pump"])
    assert (index.get_term(who), index.frequency[who]) == ("WHO", 1)
    assert (index.get_forms(pump), index.frequency[pump]) == (("fuel pump",), 2)
    assert index.find_candidates(["who", "THE"]).tolist() == [-1, -1]


def test_acronym_in_an_uppercase_line_is_not_a_duplicate_candidate():
    index = index_text("Log in over SSH today.\nSSH, TCP\nThen run `ssh` again.")
    terms = [index.get_term(candidate) for candidate in range(len(index))]
    assert terms.count("SSH") == 1
    assert index.find_candidates(terms).tolist() == list(range(len(terms)))


def test_identifiers_memory_addresses_and_file_names_are_excluded():
    assert extract_forms("The pump_init of bzlib.h is at 0x40281A8 in Node.js.") == {"node.js"}


def test_computer_notation_is_excluded_but_chemical_notation_is_not():
    index = index_text("See dpkg(1), host:587, std::map, page#top, 5GiB, PGE(2), C18:1, 5-HT.")
    assert {index.get_term(candidate) for candidate in range(len(index))} == {"PGE(2)", "C18:1", "5-HT"}
