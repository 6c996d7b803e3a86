"""A Gradescope autograder: the marker's own source, the issued assignment and two scripts."""

import io
import sys
import zipfile
from importlib import metadata, resources

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from betahat.course.assignment import Assignment
from betahat.course.folder import Course
from betahat.course.handout import files_of

# Either script may be run from /autograder or from /autograder/source.
PREAMBLE = """\
#!/usr/bin/env bash
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "${here%/source}/source"
"""
SETUP = """\
# The requirements are those of the lecturer's Python. Ubuntu 22.04 has only a release candidate
# of 3.11, and nothing later, so there uv fetches the Python.
usable='import ensurepip, sys; sys.exit(sys.version_info.releaselevel != "final")'
if python{python} -c "$usable" 2>/dev/null; then
    python{python} -m venv venv
else
    if ! python3 -m pip --version >/dev/null 2>&1; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    fi
    python3 -m pip install --no-cache-dir --target tools uv==0.14.0
    UV_PYTHON_INSTALL_DIR="$PWD/python" \\
        tools/bin/uv venv --managed-python --python {python} --seed venv
fi
venv/bin/python -m pip install --no-cache-dir -r requirements.txt
# A fault should stop the build, and not wait for the first student.
venv/bin/python -c 'import betahat.course.exports.autograder'
"""
RUN = "exec venv/bin/python -m betahat.course.exports.autograder .. {name}\n"


def needs_of(package: str, extras: set[str]) -> list[Requirement]:
    needs = map(Requirement, metadata.requires(package) or [])
    return [
        need
        for need in needs
        if not need.marker or any(need.marker.evaluate({"extra": e}) for e in ("", *extras))
    ]


def pinned_requirements() -> str:
    """All that the marker needs, directly or not, at the versions that are installed here."""
    lines: dict[str, str] = {}
    waiting = needs_of("betahat", {"course"})
    while waiting:
        need = waiting.pop()
        if (name := canonicalize_name(need.name)) in lines:
            continue
        try:
            lines[name] = f"{name}=={Version(metadata.version(name)).public}"
            waiting += needs_of(name, need.extras)
        except metadata.PackageNotFoundError:  # some installers leave no record of the version
            lines[name] = f"{name}{need.specifier}"
    return "".join(f"{line}\n" for line in sorted(lines.values()))


def autograder(course: Course, assignment: Assignment) -> bytes:
    """The zip. It holds keys and the roster, but not the course's secret."""
    files = dict(files_of(resources.files("betahat"), "betahat"))
    files.update(files_of(resources.files("betahat.course"), "betahat/course"))
    files["requirements.txt"] = pinned_requirements().encode()
    for path in (Assignment.file(course, assignment.name), course.path / "roster.json"):
        if path.exists():
            files[path.relative_to(course.path).as_posix()] = path.read_bytes()
    scripts = {
        "setup.sh": SETUP.format(python="{}.{}".format(*sys.version_info)),
        "run_autograder": RUN.format(name=assignment.name),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, script in scripts.items():
            executable = zipfile.ZipInfo(name)
            executable.create_system, executable.external_attr = 3, 0o100755 << 16  # Unix
            archive.writestr(executable, PREAMBLE + script)
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
