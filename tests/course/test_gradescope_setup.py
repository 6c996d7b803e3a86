"""Building the autograder's environment. The programs that would download are stand-ins."""

import subprocess
import sys
import zipfile
from importlib import metadata

import numpy as np
import pytest

from betahat.course.assignment import Assignment
from betahat.course.exports import gradescope
from betahat.course.folder import Course

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# It logs its call, and leaves a copy of itself where the next step will look for a program.
STAND_IN = """\
#!/bin/sh
echo "${0##*/} $*" >> "$LOG"
case "$*" in
    *releaselevel*) exec "$REAL" -c "$PRETEND; $2" ;;
    *"--target tools"*) mkdir -p tools/bin; cp "$0" tools/bin/uv ;;
    *" venv") mkdir -p venv/bin; cp "$0" venv/bin/python ;;
esac
"""


@pytest.fixture
def source(issued, tmp_path):
    course = Course.open(issued)
    (tmp_path / "zip").write_bytes(gradescope.autograder(course, Assignment.load(course, "quiz")))
    with zipfile.ZipFile(tmp_path / "zip") as archive:
        archive.extractall(tmp_path / "source")
    return tmp_path / "source"


def test_every_requirement_is_pinned_to_the_lecturers_version(source):
    pins = dict(line.split("==") for line in (source / "requirements.txt").read_text().split())
    assert pins["numpy"] == np.__version__
    assert {"filelock", "pandas", "python-dateutil"} <= set(pins)  # the last is one of pandas's
    assert not {"betahat", "pytest", "statsmodels", "jupyter-book"} & set(pins)


def test_a_package_without_a_recorded_version_keeps_its_range(monkeypatch):
    needs = {"betahat": ["numpy>=2", "unrecorded>=1.5"], "numpy": None}
    monkeypatch.setattr(metadata, "requires", needs.get)
    assert gradescope.pinned_requirements() == f"numpy=={np.__version__}\nunrecorded>=1.5\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux")
@pytest.mark.parametrize(
    ("pretend", "fetched"),
    [
        ("pass", False),
        ("import ensurepip, sys; sys.version_info = type('V', (), {'releaselevel': 'rc'})", True),
        ("import sys; sys.modules['ensurepip'] = None", True),
    ],
    ids=["released", "release candidate", "without venv"],
)
def test_setup_takes_a_released_python_of_the_lecturers_version(source, tmp_path, pretend, fetched):
    for name in ("python3", f"python{PYTHON}", "apt-get"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    log = tmp_path / "log"
    settings = {"PATH": f"{tmp_path}:/usr/bin:/bin", "LOG": str(log)}
    settings |= {"REAL": sys.executable, "PRETEND": pretend}
    subprocess.run(["bash", source / "setup.sh"], env=settings, check=True)
    *_, made, installed, tried = log.read_text().splitlines()
    by_uv = f"uv venv --managed-python --python {PYTHON} --seed venv"
    assert made == (by_uv if fetched else f"python{PYTHON} -m venv venv")
    assert installed.endswith("-r requirements.txt") and "autograder" in tried
