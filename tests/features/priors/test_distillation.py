import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from support import MANUAL, OFFLINE_SETTINGS
from termloop import Document, TermloopError
from termloop.features.logits import sigmoid
from termloop.features.priors.distillation import DistilledModel, apply_distilled_model, distill_model
from termloop.pipeline.build import analyze_documents


def distill_prior(analysis):
    return distill_model(analysis.features, sigmoid(analysis.features.prior), {"lang": "en"}, ["café"], ["weekly"])


@pytest.fixture(scope="module")
def model(analysis):
    return distill_prior(analysis)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_model_round_trips_through_json(model, encoding):
    loaded = DistilledModel.loads(model.dumps().encode(encoding))
    assert loaded == model
    assert loaded.dumps() == model.dumps()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"spelling": [[0] * 10] * 2}, "spelling has shape (2, 10), expected (2, 16384)."),
        ({"table": [[0, 0]]}, "table has shape (1, 2), expected (2, 2)."),
        ({"table": [[0, 0], [0]]}, "table has shape (2,), expected (2, 2)."),
        ({"hidden": [0]}, "hidden has shape (1,), expected (48,)."),
        ({"level": float("nan")}, "level: Input should be a finite number, got nan."),
        ({"table": [[0], [float("inf")]]}, "table.1.0: Input should be a finite number, got inf."),
        ({"evidence": {"alone": None}}, "evidence.alone: Input should be a valid number, got None."),
        ({"accepted": ["pump", 3]}, "accepted.1: Input should be a valid string, got 3."),
        ({"settings": []}, "settings: Input should be a valid dictionary, got []."),
        (
            {"format": "termloop-model-3"},
            "format: Input should be 'termloop-model-1' or 'termloop-model-2', got 'termloop-model-3'.",
        ),
        ({"extra": 1}, "extra: Unexpected keyword argument, got 1."),
    ],
)
def test_an_invalid_field_is_named_with_its_value(model, changes, message):
    with pytest.raises(ValueError, match=re.escape(f"Invalid model file: {message}")):
        DistilledModel.loads(json.dumps(json.loads(model.dumps()) | changes))


@pytest.mark.parametrize(("text", "message"), [("[]", "top level"), ("{}", "settings: Field required")])
def test_other_json_is_rejected(text, message):
    with pytest.raises(ValueError, match=message):
        DistilledModel.loads(text)


def test_importing_the_module_does_not_import_pydantic():
    script = "import sys, termloop.features.priors.distillation; sys.exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_weight_for_an_unknown_column_is_an_error(analysis, model):
    with pytest.raises(TermloopError, match="'renamed'"):
        apply_distilled_model(analysis.features, analysis.index, replace(model, evidence={"renamed": 1.0}))


def test_a_model_applies_with_and_without_a_tagger(analysis, tagger):
    documents = [Document(name, text) for name, text in MANUAL.items()]
    tagged = analyze_documents(documents, replace(OFFLINE_SETTINGS, tagger=tagger))
    assert set(tagged.features.statistic_names) > set(analysis.features.statistic_names)
    for source, target in ((tagged, analysis), (analysis, tagged)):
        prior = apply_distilled_model(target.features, target.index, distill_prior(source)).prior
        assert np.corrcoef(prior, target.features.prior)[0, 1] > 0.5
