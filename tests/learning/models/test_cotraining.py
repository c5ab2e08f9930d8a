import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from benchmarks.gpu import save_arrays
from termloop.features.logits import logit, sigmoid
from termloop.learning.labels import Labels
from termloop.learning.models.cotraining import CoTrainingConfig, cotrain, predict_with_networks
from termloop.learning.models.encoding import encode_candidates
from termloop.learning.models.registry import load_learner

GPU_TOLERANCE = 0.02
"""The maximum mean absolute difference between a GPU's probabilities and the CPU's."""
GPU = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None


def run_learner(name, dataset, device="cpu"):
    return load_learner(name)(dataset.features, dataset.labels, 0, device)


def compute_accuracy(probabilities, dataset):
    return ((probabilities > 0.5) == dataset.is_term)[300:].mean()


@pytest.fixture(scope="module")
def prediction(sentence_dataset):
    return run_learner("cotrain", sentence_dataset)


@pytest.mark.parametrize("name", ["cotrain", "networks", "logistic"])
def test_each_learner_generalizes_to_unlabeled_candidates(sentence_dataset, name):
    prediction = run_learner(name, sentence_dataset)
    assert compute_accuracy(prediction.probabilities, sentence_dataset) > 0.88
    assert (prediction.pseudo_terms > 0 and prediction.pseudo_non_terms > 0) == (name == "cotrain")


def test_a_quick_round_trains_no_network(dataset):
    prediction = run_learner("cotrain", dataset)
    assert compute_accuracy(prediction.probabilities, dataset) > 0.85
    assert (prediction.pseudo_terms, prediction.network_weights) == (0, None)


def test_pseudo_labels_improve_the_networks(sentence_dataset):
    """The candidate model's prior knows the answers, and only pseudo-labels can pass that on."""
    features, _, is_term = sentence_dataset
    features, labels, errors = replace(features, prior=6.0 * is_term - 3), Labels(np.arange(30), is_term[:30]), []
    for name in ("cotrain", "networks"):
        weights = load_learner(name)(features, labels, 0, "cpu").network_weights
        errors.append(abs(sigmoid(predict_with_networks(features.sentences, weights, "cpu")) - is_term).mean())
    assert errors[0] < 0.8 * errors[1]


def test_the_networks_carry_half_of_the_served_log_odds(sentence_dataset, prediction):
    features, labels, _ = sentence_dataset
    network_logits = predict_with_networks(features.sentences, prediction.network_weights, "cpu")
    model_logits = logit(cotrain(features, labels, 0, "cpu", CoTrainingConfig(network_share=0)).probabilities)
    design = np.c_[network_logits, model_logits, np.ones(len(features))]
    network_weight, model_weight, _ = np.linalg.lstsq(design, logit(prediction.probabilities))[0]
    # Calibration multiplies the ensemble by a slope, which `model_logits` already include.
    assert (network_weight, model_weight) == (pytest.approx(0.5, abs=0.1), pytest.approx(0.5, abs=0.01))


def test_the_networks_teach_the_candidate_model(sentence_dataset):
    features, labels, is_term = sentence_dataset
    taught, untaught = (
        cotrain(features, labels, 0, "cpu", CoTrainingConfig(network_share=0, feedback_count=count)).probabilities
        for count in (CoTrainingConfig.feedback_count, 0)
    )
    assert abs(taught - is_term).mean() < abs(untaught - is_term).mean()


def test_a_candidate_without_sentences_gets_the_candidate_model_alone(sentence_dataset):
    features, labels, _ = sentence_dataset
    sentences = features.sentences.select_rows(np.arange(2000))
    features = replace(features, sentences=replace(sentences, span_counts=np.r_[sentences.span_counts, [0] * 1000]))
    offsets = cotrain(features, labels, 0, "cpu", CoTrainingConfig(feedback_count=0)).network_offsets
    assert (offsets[300:2000].all(), offsets[2000:].any()) == (True, False)


def test_accepting_only_likely_candidates_does_not_lift_the_unlikely_ones(dataset):
    features, _, is_term = dataset
    features = replace(features, prior=np.where(is_term, 0, -4).astype(np.float32))
    probabilities = cotrain(features, Labels(np.flatnonzero(is_term)[:100], np.ones(100, bool)), 0, "cpu").probabilities
    assert probabilities[~is_term].mean() < 0.1 < 0.5 < probabilities[is_term].mean()


def test_flipped_labels_are_the_likeliest_slips(dataset):
    features, labels, is_term = dataset
    flipped = np.flatnonzero(features.statistics[:300, 0] > 0.5)[:6]
    noisy = replace(labels, accepted=is_term[:300] ^ np.isin(labels.candidates, flipped))
    suspects = np.argsort(-cotrain(features, noisy, 0, "cpu").slip_probabilities)[:4]
    assert set(suspects) <= set(flipped)


def test_the_seed_determines_the_result_and_torch_state_is_restored(sentence_dataset, prediction):
    features, labels, _ = sentence_dataset
    rng_state, thread_count = torch.get_rng_state(), torch.get_num_threads()
    same_seed, other_seed = (cotrain(features, labels, seed, "cpu").probabilities for seed in (0, 1))
    assert np.array_equal(prediction.probabilities, same_seed)
    assert not np.array_equal(prediction.probabilities, other_seed)
    assert torch.equal(torch.get_rng_state(), rng_state)
    assert torch.get_num_threads() == thread_count


def test_the_gpu_benchmark_needs_only_torch_and_numpy(dataset, sentence_dataset, tmp_path):
    save_arrays(tmp_path, dataset.features, sentence_dataset.features.sentences, dataset.labels)
    script = (
        "import runpy, sys\n"
        "sys.modules.update(dict.fromkeys('spacy gensim scipy simplemma wordfreq typer chardet lxml'.split()))\n"
        "runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    )
    benchmark = Path(__file__).parents[3] / "scripts/benchmark"
    command = [sys.executable, "-c", script, benchmark, "gpu", "run", tmp_path, "--device", "cpu"]
    assert "differ by 0.00000" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.gpu
@pytest.mark.skipif(not GPU, reason="needs a GPU")
@pytest.mark.parametrize("name", ["cotrain", "logistic", "wang2016"])
def test_gpu_probabilities_match_the_cpu(sentence_dataset, name):
    on_cpu, on_gpu = (run_learner(name, sentence_dataset, device).probabilities for device in ("cpu", GPU))
    assert abs(on_cpu - on_gpu).mean() < GPU_TOLERANCE


@pytest.mark.gpu
@pytest.mark.skipif(not GPU, reason="needs a GPU")
def test_a_gpu_encodes_like_the_cpu_and_repeats_its_result(sentence_dataset, prediction):
    features, labels, _ = sentence_dataset

    def run_round(device):
        encoded = encode_candidates(features, features.sentences, prediction.network_weights, device)
        inputs = replace(features, contextual_vectors=encoded.vectors, prior=encoded.prior)
        return cotrain(inputs, labels, 0, device).probabilities

    on_cpu, on_gpu, repeated = map(run_round, ("cpu", GPU, GPU))
    assert abs(on_cpu - on_gpu).mean() < GPU_TOLERANCE
    assert np.array_equal(on_gpu, repeated)
