"""The names and order of the feature columns. Stored weights are looked up by name, and a missing name weighs zero."""

import json
from pathlib import Path

import termloop

CANDIDATE_COLUMNS = """
    frequency phrase_frequency once burstiness forms one_word two_words words linked linking_words after_sentence_edge
    after_stop after_article after_link after_number after_word after_comma after_open_bracket after_close_bracket
    after_variety after_word_weirdness after_word_commonness after_word_table_centrality after_word_conjugated
    after_word_capitalised after_word_after_article after_word_after_word after_word_before_word
    after_word_before_article after_word_before_sentence_edge before_sentence_edge before_stop before_article
    before_link before_number before_word before_comma before_open_bracket before_close_bracket before_variety
    before_word_weirdness before_word_commonness before_word_table_centrality before_word_conjugated
    before_word_capitalised before_word_after_article before_word_after_word before_word_before_word
    before_word_before_article before_word_before_sentence_edge alone never_alone times_alone abbreviated first_count
    first_burstiness first_commonness first_unheard_of first_weirdness first_letters first_hyphen first_digit
    first_symbol first_initials first_number first_capitalised first_capitals first_inflected first_inflects
    first_in_dictionary first_conjugated first_after_sentence_edge first_after_stop first_after_article
    first_after_link first_after_number first_after_word first_after_comma first_after_open_bracket
    first_after_close_bracket first_ending_after_stop first_ending_after_article first_ending_after_word
    first_ending_after_sentence_edge first_ending_after_link first_before_sentence_edge first_before_stop
    first_before_article first_before_link first_before_number first_before_word first_before_comma
    first_before_open_bracket first_before_close_bracket first_ending_before_stop first_ending_before_article
    first_ending_before_word first_ending_before_sentence_edge first_ending_before_link first_pieces first_tag_other
    first_tag_noun first_tag_adjective first_tag_verb first_tag_adverb first_tag_adposition first_tag_determiner
    first_tag_numeral first_table_centrality first_table_kinship first_skip_gram_centrality first_skip_gram_kinship
    last_count last_burstiness last_commonness last_unheard_of last_weirdness last_letters last_hyphen last_digit
    last_symbol last_initials last_number last_capitalised last_capitals last_inflected last_inflects
    last_in_dictionary last_conjugated last_after_sentence_edge last_after_stop last_after_article last_after_link
    last_after_number last_after_word last_after_comma last_after_open_bracket last_after_close_bracket
    last_ending_after_stop last_ending_after_article last_ending_after_word last_ending_after_sentence_edge
    last_ending_after_link last_before_sentence_edge last_before_stop last_before_article last_before_link
    last_before_number last_before_word last_before_comma last_before_open_bracket last_before_close_bracket
    last_ending_before_stop last_ending_before_article last_ending_before_word last_ending_before_sentence_edge
    last_ending_before_link last_pieces last_tag_other last_tag_noun last_tag_adjective last_tag_verb last_tag_adverb
    last_tag_adposition last_tag_determiner last_tag_numeral last_table_centrality last_table_kinship
    last_skip_gram_centrality last_skip_gram_kinship least_count most_count least_commonness most_commonness
    least_weirdness most_weirdness least_table_centrality most_table_centrality least_table_kinship most_table_kinship
    least_skip_gram_centrality most_skip_gram_centrality least_capitalised most_capitalised least_capitals
    most_capitals least_conjugated most_conjugated least_before_article most_before_article least_after_stop
    most_after_stop share_of_start extends_from_start share_of_end extends_from_end
"""
WORD_COLUMNS = """
    count burstiness commonness unheard_of weirdness letters hyphen digit symbol initials number capitalised capitals
    inflected inflects in_dictionary conjugated after_sentence_edge after_stop after_article after_link after_number
    after_word after_comma after_open_bracket after_close_bracket ending_after_stop ending_after_article
    ending_after_word ending_after_sentence_edge ending_after_link before_sentence_edge before_stop before_article
    before_link before_number before_word before_comma before_open_bracket before_close_bracket ending_before_stop
    ending_before_article ending_before_word ending_before_sentence_edge ending_before_link pieces tag_other tag_noun
    tag_adjective tag_verb tag_adverb tag_adposition tag_determiner tag_numeral table_centrality table_kinship
    skip_gram_centrality skip_gram_kinship
"""


def remove_tag_columns(columns):
    return [name for name in columns.split() if "tag_" not in name]


def load_starter_model():
    (path,) = Path(termloop.__file__).parent.rglob("starter.json")
    return json.loads(path.read_bytes())


def test_cached_columns_with_tagger(tagged_project_directory, read_cache):
    _, _, features = read_cache(tagged_project_directory, "features.*.npz")
    _, _, lexicon = read_cache(tagged_project_directory, "lexicon.*.npz")
    assert features["evidence_names"] == CANDIDATE_COLUMNS.split()
    assert lexicon["names"] == WORD_COLUMNS.split()


def test_cached_columns_without_tagger(reviewed_directory, read_cache):
    _, _, features = read_cache(reviewed_directory / "termloop-project", "features.*.npz")
    _, _, lexicon = read_cache(reviewed_directory / "termloop-project", "lexicon.*.npz")
    assert features["evidence_names"] == remove_tag_columns(CANDIDATE_COLUMNS)
    assert lexicon["names"] == remove_tag_columns(WORD_COLUMNS)


def test_saved_model_columns(reviewed_directory):
    model = json.loads((reviewed_directory / "pumps.model").read_bytes())
    assert list(model["evidence"]) == remove_tag_columns(CANDIDATE_COLUMNS)


def test_starter_model_keys_and_columns():
    starter = load_starter_model()
    assert set(starter) == {"credit", "bias", "head", "columns"}
    assert list(starter["columns"]) == remove_tag_columns(CANDIDATE_COLUMNS)


def test_every_starter_weight_names_a_computed_column(tagged_project_directory, read_cache):
    _, _, features = read_cache(tagged_project_directory, "features.*.npz")
    assert set(load_starter_model()["columns"]) - set(features["evidence_names"]) == set()
