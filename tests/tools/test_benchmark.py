import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
TOOL = Path(__file__).parents[2] / "tools" / "benchmark.py"


def test_it_times_the_commands_and_compares_with_a_peer(folder):
    peer = f"{sys.executable} -c 'print(0.001)'"
    command = [sys.executable, TOOL, folder, "reader", "--pictures", "12", "--peer", peer]
    timed, rate, _, ratio = subprocess.check_output(command, text=True).splitlines()
    assert timed.startswith("predict 12") and " MB" in timed
    assert float(ratio.split()[1]) == pytest.approx(1000 * float(rate.split()[1]), rel=0.1)
