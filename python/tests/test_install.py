"""The other tests run on the installed wheel. This one installs as from a git host."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys

import pytest
from support import CHECKOUT, patience, python

import patience_rl


def test_the_package_under_test_is_outside_the_checkout():
    assert CHECKOUT not in patience_rl.program().parents


def test_the_wheels_tag_names_the_glibc_that_it_needs():
    library = patience_rl.program().with_name("libpatience.so")
    needs = re.findall(r"Name: GLIBC_2\.(\d+)", subprocess.check_output(["readelf", "-V", library], text=True))
    wheel = importlib.metadata.distribution("patience-rl").read_text("WHEEL")
    assert f"Tag: py3-none-manylinux_2_{max(map(int, needs))}_" in wheel


def test_the_wheel_has_the_licence_of_every_module_that_it_links():
    files = importlib.metadata.files("patience-rl")
    licensed = {str(file.parent).partition("/licenses/")[2] for file in files}
    for binary in (patience_rl.program(), patience_rl.program().with_name("libpatience.so")):
        linked = re.findall(r"\tdep\t(\S+)", subprocess.check_output(["go", "version", "-m", binary], text=True))
        assert len(linked) > 3 and {*linked, "go"} <= licensed


@pytest.mark.extras
def test_pip_installs_from_a_git_url(tmp_path):
    # A new repository of the working tree, so that uncommitted changes are tested too.
    clone, site = tmp_path / "clone", tmp_path / "site"
    clone.mkdir()
    tree = [
        "git",
        f"--git-dir={clone}",
        f"--work-tree={CHECKOUT}",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@test",
    ]
    subprocess.run(["git", "init", "-q", "--bare", clone], check=True)
    subprocess.run([*tree, "add", "-A"], cwd=CHECKOUT, check=True)
    subprocess.run([*tree, "commit", "-q", "--no-gpg-sign", "-m", "test"], cwd=CHECKOUT, check=True)
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    url = f"git+{clone.as_uri()}#subdirectory=python"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, url], check=True)
    shutil.rmtree(clone)

    options = {"env": {**os.environ, "PYTHONPATH": str(site)}, "cwd": tmp_path}
    source = "import gymnasium, patience_rl; gymnasium.make('patience/Metro-v1').reset(); print(patience_rl.__file__)"
    assert python(source, **options).startswith(str(site))
    assert subprocess.check_output([site / "bin/patience", "games"], text=True, **options) == patience("games")
    assert "sweep" in subprocess.check_output([site / "bin/patience-ray", "--help"], text=True, **options)
