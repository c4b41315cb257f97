import shutil

import pytest

from tests.conftest import ROOT


@pytest.fixture
def sites(tmp_path):
    """A copy of the example's sites file and series, with some text replaced."""

    def run(old="", new=""):
        path = shutil.copytree(ROOT / "examples" / "geo", tmp_path / "geo", dirs_exist_ok=True) / "sites.toml"
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new, 1))
        return path

    return run
