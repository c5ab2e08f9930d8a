import pytest

from support import OFFLINE_SETTINGS
from termloop import Document, Project

PLANT_TEXT = (
    "The pressure relief valve (PRV) opens at 8 bar. Test each PRV yearly. Pressure relief valves can stick.\n"
    "Fit a run-to-empty sensor. The net positive suction head (NPSH) must be high, so measure the NPSH.\n"
    'A variable speed drive (VSD) saves power. The VSD is called "smart" & <safe> in C:\\docs.'
)
HEALTH_TEXT = "𝛽 decay is seen in a bubble chamber. WHO guidance is for those who travel.\nThe fuel pump relay clicks."
PLANT_TERMS = [
    *["pressure relief valve", "PRV", "run-to-empty sensor", "net positive suction head", "variable speed drive"],
    *["bubble chamber", "WHO", "fuel pump", "fuel pump relay"],
]


@pytest.fixture(scope="session")
def plant(tmp_path_factory):
    """A shared, read-only project with three abbreviations: one accepted, one rejected and one unjudged."""
    documents = [Document("plant.pdf", PLANT_TEXT, (0, PLANT_TEXT.index("Fit"))), Document("health.txt", HEALTH_TEXT)]
    project = Project.create(documents, tmp_path_factory.mktemp("plant") / "project", OFFLINE_SETTINGS)
    project.record(dict.fromkeys(PLANT_TERMS, True) | dict.fromkeys(["VSD", "yearly", "clicks", "opens"], False))
    return project
