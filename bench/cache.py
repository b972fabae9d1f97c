"""Downloads and slow builds, kept outside the repository and shared by all its checkouts."""

import fcntl
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from bench.tools import execute, progress, scratch

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "geppasses"


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The cache's file `name`, which `make` writes to the path it is given if it is missing."""
    path = FOLDER / name
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            progress(f"making {path}")
            partial = path.with_name(f".partial-{path.name}")
            make(partial)
            partial.rename(path)
    return path


def digest(*parts: str | bytes) -> str:
    """A short name for everything that a cached file depends on."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def crate(name: str, version: str) -> Path:
    """The unpacked source of a crates.io package, fetched by cargo."""

    def fetch(copy: Path) -> None:
        with scratch() as project:
            (project / "Cargo.toml").write_text(
                '[package]\nname = "fetch"\nversion = "0.0.0"\nedition = "2021"\n'
                '[lib]\npath = "lib.rs"\n[workspace]\n[dependencies]\n'
                f'{name} = {{ version = "={version}", default-features = false }}\n'
            )
            metadata = execute("cargo", "metadata", "--format-version=1", cwd=project)
        packages = json.loads(metadata.stdout)["packages"]
        manifest = next(each["manifest_path"] for each in packages if each["name"] == name)
        # Cargo deletes unpacked sources that it has not used for a while.
        execute("cp", "-rT", Path(manifest).parent, copy)

    return cached(f"src/{name}-{version}", fetch)
