"""Earlier releases, checked out of the repository's history, for the rows that are measured against them."""

import atexit
import io
import shutil
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]


@cache
def release(commit):
    """A folder with that commit's package. Run Python there, with the folder as PYTHONPATH."""
    folder = Path(tempfile.mkdtemp(prefix=f"volleysim-{commit}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    archive = subprocess.run(
        ["git", "archive", commit, "volleysim", "examples"], cwd=ROOT, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder
