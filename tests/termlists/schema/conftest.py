import pytest


@pytest.fixture(params=["a.csv", "a.txt", "a.xlsx"])
def table_path(request, tmp_path):
    return tmp_path / request.param
