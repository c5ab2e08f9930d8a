"""The names and keys of a project's cache files. A file with other keys is silently rebuilt or ignored."""

import pytest

MANIFEST_STAMP = "3:0f7fb42bea7bf6f93891310c1b0e9fb9d13f930cec54d4ac9fde758dc47851df"
EDITED_STAMP = "3:819940db84d729902adb7d03ca9f3c51b2d69ccad093786b1ec72e8a2179f58f"
CATALOGUE_ARRAYS = (
    "context_spans decapitalise document_starts documents form_offsets form_spans frequency keys lang.txt pages "
    "sentence_starts text.txt"
)
CATALOGUE_METADATA = "sources abbreviations bases acronyms apart aliases names"
FEATURE_ARRAYS = "evidence frequency gram_weights grams prior starter_layer table_axes vectors words"
# File name: stamp, array names, metadata keys.
CACHE_FILES = {
    "catalogue.0f7fb42bea7b.npz": (MANIFEST_STAMP, CATALOGUE_ARRAYS, f"{CATALOGUE_METADATA} rows"),
    "catalogue-edited.npz": (EDITED_STAMP, f"{CATALOGUE_ARRAYS} rows", CATALOGUE_METADATA),
    "concordance.0f7fb42bea7b.npz": (
        MANIFEST_STAMP,
        "defined hashes ids is_word lengths readability shifts starts",
        "",
    ),
    "features.0f7fb42bea7b.npz": (
        MANIFEST_STAMP,
        FEATURE_ARRAYS,
        "evidence_names in_context initial_prior sentences network_weights skip_gram_300 tags traits trait_rates",
    ),
    "lexicon.0f7fb42bea7b.npz": (MANIFEST_STAMP, "centre evidence scales", "words names tokens"),
    "model-published.npz": (
        "3:",
        "fingerprint.txt keys probabilities pool pool_matrices slip_probabilities network_offsets network_weights "
        "token_statistics encoder.txt",
        "threshold pseudo_terms pseudo_non_terms round is_full",
    ),
}


def test_cache_file_names(reviewed_directory):
    assert {path.name for path in (reviewed_directory / "termloop-project/cache").iterdir()} == set(CACHE_FILES)


@pytest.mark.parametrize("file_name", CACHE_FILES)
def test_cache_file_keys(reviewed_directory, read_cache, file_name):
    expected_stamp, expected_arrays, expected_metadata = CACHE_FILES[file_name]
    array_names, stamp, metadata = read_cache(reviewed_directory / "termloop-project", file_name)
    assert array_names == {"json", *expected_arrays.split()}
    assert set(metadata) == set(expected_metadata.split())
    assert stamp == expected_stamp


def test_optional_feature_arrays(tagged_project_directory, read_cache):
    array_names, _, _ = read_cache(tagged_project_directory, "features.*.npz")
    assert array_names == {"json", "tags", "traits", "trait_rates", *FEATURE_ARRAYS.split()}
