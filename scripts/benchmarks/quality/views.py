"""List F1 of each part of co-training on the same verdicts, and of the best cut of the served ranking."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from termloop.features.logits import sigmoid
from termloop.learning.models.cotraining import SUPERVISED_CONFIG, cotrain, predict_with_networks
from termloop.learning.threshold import find_f1_threshold
from termloop.project.training import train_model

VIEWS = (
    "Candidate model, with the pretrained networks in its prior: a quick round",
    "Networks, without pseudo-labels",
    "Networks, with pseudo-labels",
    "**The ensemble**: a full round",
    "The best cut of the ensemble's ranking",
)


class ViewScorer:
    """Collects `scores`: by view and budget, the list F1 of each run."""

    def __init__(self, features, oracle):
        self._features, self._oracle = features, oracle
        self.scores = defaultdict(list)

    def score_checkpoint(self, checkpoint):
        """Score each of `VIEWS` on the labels of `checkpoint`."""
        settings, verdict_count, labels, model = checkpoint
        features, supervised_config = self._features, replace(SUPERVISED_CONFIG, network_share=1)
        view_probabilities = [
            train_model(replace(features, sentences=None), labels, settings, "cpu").probabilities,
            cotrain(features, labels, settings.seed, "cpu", supervised_config).probabilities,
            sigmoid(predict_with_networks(features.sentences, model.network_weights, "cpu")),
            model.probabilities,
        ]
        scores = [self._score_list(probabilities, labels) for probabilities in view_probabilities]
        for view, score in zip(VIEWS, [*scores, score_best_cut(self._oracle, model)], strict=True):
            self.scores[view, verdict_count].append(score)

    def _score_list(self, probabilities, labels):
        unjudged = probabilities[labels.get_unlabeled(len(probabilities))]
        is_listed = probabilities >= find_f1_threshold(unjudged, int(labels.accepted.sum()))
        is_listed[labels.candidates] = labels.accepted
        return self._oracle.compute_list_f1(is_listed)


def score_best_cut(oracle, model):
    """Return the highest list F1 of any threshold on the probabilities of `model`, to two decimal places."""
    thresholds = [model.threshold, *np.arange(0.05, 0.9, 0.01)]
    return max(oracle.compute_list_f1(model.probabilities >= threshold) for threshold in thresholds)
