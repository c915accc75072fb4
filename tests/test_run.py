import os
import runpy
import sys
from pathlib import Path
from unittest.mock import Mock

import check_install
import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("minor", range(9, 18))
def test_run_takes_the_pythons_that_the_package_does(minor, monkeypatch):
    main, install = runpy.run_path(str(ROOT / "run"))["main"], Mock()
    supported = check_install.supported_pythons()
    system = Mock(version_info=(3, minor, 1), exit=sys.exit)
    main.__globals__.update(sys=system, install=install, call=Mock())
    monkeypatch.setenv("PATH", os.environ["PATH"])  # `main` changes it
    if f"3.{minor}" in supported:
        main("install")
        install.assert_called_once()
    else:
        with pytest.raises(SystemExit, match=f"{supported[0]} to {supported[-1]}.* is 3.{minor}"):
            main("install")
