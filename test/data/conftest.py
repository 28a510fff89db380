import sys

import pytest
from bag_tools import SMALLEST

from promptdt_ros.cli.main import main


@pytest.fixture
def promptdt(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds arm.yaml. Returns its output, or its error."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arm.yaml").write_text(SMALLEST)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["promptdt", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr().out
        return str(ended.value.code) if ended.value.code else printed

    return run
