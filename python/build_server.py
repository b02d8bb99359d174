"""The build hook that compiles hastings-server into the wheel, for the GOOS and GOARCH that Go is set to."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The program is linked statically, so one Linux wheel serves glibc and musl. Go 1.26 needs macOS 12.
PLATFORM_TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class ServerHook(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the server to a wheel, or to the source tree of an editable install."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Compile the server and tag the wheel with its platform."""
        if shutil.which("go") is None:
            raise RuntimeError("building hastings needs Go 1.26 on PATH; a wheel from `make dist` needs none")
        system, processor = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        name = "hastings-server.exe" if system == "windows" else "hastings-server"
        self.scratch = tempfile.TemporaryDirectory()
        program = Path(self.root, "src/hastings/bin", name) if version == "editable" else Path(self.scratch.name, name)
        subprocess.run(
            ["go", "build", "-tags=grpcnotrace", "-ldflags=-s -w", "-o", program, "./cmd/server"],
            cwd=Path(self.root).parent,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )
        if version != "editable":
            build_data["force_include"][str(program)] = f"hastings/bin/{name}"
        build_data["pure_python"] = False
        if tag := PLATFORM_TAGS.get(f"{system}/{processor}"):
            build_data["tag"] = f"py3-none-{tag}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Remove the compiled program, now that the wheel holds it."""
        self.scratch.cleanup()
