import numpy as np
import pytest

from termloop import TermloopError
from termloop.features.embeddings import ENGLISH_TABLE, PINNED_REVISIONS, load_encoder_files
from termloop.features.encoder import Encoder
from termloop.features.priors.saved_networks import load_pretrained_weights
from termloop.learning.models.networks import create_networks


@pytest.fixture(scope="module")
def encoder():
    return Encoder(load_encoder_files("auto", "en"), "cpu")


@pytest.fixture
def model_copy(tmp_path):
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).symlink_to(load_encoder_files("auto", "en").fetch_file(name))
    return tmp_path


def test_a_tokens_vector_depends_on_its_sentence(encoder):
    sentences = ["the muddy river bank flooded", "a sandy river bank eroded", "the savings bank paid interest"]
    river, shore, savings = (encoder.encode_tokens(words)[words.index("bank")] for words in map(str.split, sentences))
    assert np.linalg.norm(river - shore) < 0.8 * np.linalg.norm(river - savings)


def test_batching_and_padding_change_no_vector(encoder):
    sentence = [*["The", "centrifugal", "pump", "hums"] * 3, "."]
    tokens, fractions = sentence + ["x" * 90, "\n", "泵", "\u0301"] * 300, []
    vectors = encoder.encode_tokens(tokens, report_progress=fractions.append)
    assert vectors[: len(sentence)] == pytest.approx(encoder.encode_tokens(sentence), abs=0.01)
    assert np.isfinite(vectors).all() and len(vectors) == len(tokens)
    assert len(fractions) > 1 and fractions == sorted(fractions) and fractions[-1] == 1


def test_a_local_copy_is_recognized_as_its_model(model_copy):
    assert load_encoder_files(str(model_copy), "fr").identify() == ENGLISH_TABLE


def test_a_damaged_configuration_names_the_remedy(model_copy):
    (model_copy / "config.json").unlink()
    (model_copy / "config.json").write_text("{}")
    with pytest.raises(TermloopError, match=r"(?s)cannot be loaded as an encoder.*termloop encoder on --model"):
        Encoder(load_encoder_files(str(model_copy), "en"), "cpu")


@pytest.mark.parametrize(("name", "dimensions"), list(zip(PINNED_REVISIONS, (384, 384, 768), strict=True)))
def test_each_pinned_encoder_has_pretrained_networks(name, dimensions):
    assert len(create_networks(dimensions, load_pretrained_weights(name), 0, "cpu")) == 2
