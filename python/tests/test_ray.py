"""Runs ray_cases.py in a network namespace of its own. Ray is never started outside one."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def unshare():
    for command in (["unshare", "-n"], ["unshare", "-rn"]):
        if shutil.which("unshare") and subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    pytest.skip("the Ray tests were NOT run: neither unshare -n nor unshare -rn can make a network namespace here")


@pytest.mark.extras
@pytest.mark.parametrize(
    "case", ["two_nodes", "local_solve", "replaced_inputs", "out_of_memory", "local_sweep", "failures"]
)
def test_ray(case, tmp_path):
    name = f"{Path(__file__).with_name('ray_cases.py')}::test_{case}"
    subprocess.run([*unshare(), sys.executable, "-m", "pytest", "-q", "--basetemp", tmp_path, name], check=True)
