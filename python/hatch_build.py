"""Compiles the Go library and program into the wheel."""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).parent
        if self.target_name != "wheel":
            raise RuntimeError("patience-rl builds only as a wheel, as an sdist would lack the Go source")
        if not (checkout / "go.mod").exists():
            raise RuntimeError(f"{checkout} has no go.mod: build from the python folder of a whole checkout")
        if shutil.which("go") is None:
            raise RuntimeError("building patience-rl needs Go and a C compiler on PATH")

        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.root, "src/patience_rl/_bin") if version == "editable" else Path(self.scratch.name)
        program = "patience.exe" if os.name == "nt" else "patience"
        go_build(checkout, "-buildmode=c-shared", "-o", folder / "libpatience.so", "./cmd/libpatience")
        go_build(checkout, "-o", folder / program, "./cmd/patience")
        (folder / "games.json").write_bytes(subprocess.check_output([folder / program, "games", "--json"]))
        if version != "editable":
            for name in ("libpatience.so", program, "games.json"):
                build_data["force_include"][str(folder / name)] = f"patience_rl/_bin/{name}"
        build_data["extra_metadata"] |= {str(checkout / "LICENSE"): "LICENSE", **linked_licences(checkout)}
        # ctypes fits any Python, so only the platform matters.
        build_data["tag"] = "py3-none-" + platform_tag(folder / "libpatience.so", folder / program)
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def platform_tag(*files: Path) -> str:
    """Names the platform and, on Linux, the oldest glibc that has every symbol that the files need."""
    platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    versions = [int(minor) for file in files for minor in re.findall(rb"\0GLIBC_2\.(\d+)", file.read_bytes())]
    return platform.replace("linux", f"manylinux_2_{max(versions)}") if versions else platform


def linked_licences(checkout: Path) -> dict[str, str]:
    """Maps the licence files of Go, and of each module that is linked in, to their names in the wheel."""
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
    command = ["go", "list", "-deps", "-f", template, "./cmd/libpatience", "./cmd/patience"]
    listed = subprocess.check_output(command, cwd=checkout, text=True, env={**os.environ, "CGO_ENABLED": "1"})
    modules = dict(line.split(" ", 1) for line in listed.splitlines())
    modules["go"] = subprocess.check_output(["go", "env", "GOROOT"], cwd=checkout, text=True).strip()
    return {
        str(file): f"licenses/{module}/{file.name}"
        for module, folder in modules.items()
        for file in Path(folder).iterdir()
        if file.is_file() and file.name.startswith(("LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"))
    }


def go_build(checkout: Path, *arguments: str | Path) -> None:
    command = ["go", "build", "-buildvcs=false", "-ldflags=-s -w", *map(str, arguments)]
    subprocess.run(command, cwd=checkout, env={**os.environ, "CGO_ENABLED": "1"}, check=True)
