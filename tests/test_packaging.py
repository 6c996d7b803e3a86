"""What a lecturer installs from the source, and the smaller wheel that students get."""

import shutil
import subprocess
import sys
from email import message_from_bytes
from pathlib import Path
from zipfile import ZipFile

import pytest

from betahat.publish.downloads import build_wheel

ROOT = Path(__file__).parents[1]
NEW_FILES = ["betahat/new/deeper/__init__.py", "betahat/course/bank/new/__init__.py"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the source, with subpackages that pyproject.toml has never heard of."""
    copy = tmp_path_factory.mktemp("project")
    for name in ("src", "data"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    for name in [*NEW_FILES, "betahat/__pycache__/stale.pyc"]:
        (copy / "src" / name).parent.mkdir(parents=True)
        (copy / "src" / name).touch()
    return copy


def source_files(project):
    folders = {"betahat": project / "src" / "betahat", "betahat/data": project / "data"}
    return {
        f"{package}/{path.relative_to(folder).as_posix()}"
        for package, folder in folders.items()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }


def contents(wheel):
    with ZipFile(wheel) as archive:
        names = archive.namelist()
        (metadata,) = (archive.read(name) for name in names if name.endswith("/METADATA"))
    return {name for name in names if ".dist-info/" not in name}, message_from_bytes(metadata)


def test_a_lecturer_gets_every_file(project, tmp_path):
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, project]
    subprocess.run(command, check=True, capture_output=True)
    files, metadata = contents(next(tmp_path.glob("*.whl")))
    assert files == source_files(project) >= {*NEW_FILES, "betahat/course/authoring.py"}
    assert "course" in metadata.get_all("Provides-Extra")


def test_a_student_gets_the_library_alone(project, tmp_path):
    files, metadata = contents(build_wheel(project, tmp_path))
    private = ("betahat/course/", "betahat/publish/")
    assert files == {name for name in source_files(project) if not name.startswith(private)}
    assert metadata.get_all("Provides-Extra") == ["notebooks"]
    assert metadata.get_payload() == ""  # the README, which offers `betahat course`
    assert any(need.startswith("numpy") for need in metadata.get_all("Requires-Dist"))
