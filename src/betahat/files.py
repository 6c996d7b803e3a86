"""Writing a file so that an interruption can do no harm."""

import os
from contextlib import suppress
from pathlib import Path
from stat import S_IMODE

from betahat.errors import DataError


class InUse(DataError):
    """Another program has the file open, or has just saved it."""


def give_access(path: Path, mode: int, group: int) -> None:
    if path.stat().st_gid != group:
        with suppress(PermissionError):  # only its members can give a file to a group
            os.chown(path, -1, group)
    with suppress(PermissionError):  # some shared drives have no modes
        path.chmod(mode)


def write(
    path: Path,
    content: str | bytes,
    *,
    access: tuple[int, int] | None = None,
    durable: bool = True,
    only_over: bytes | None = None,
) -> None:
    """Replace the file in one step: a reader finds the old content or the new, never a part.

    It keeps its mode and group, and a new file gets those of `access`. With `only_over`, a file
    that no longer holds those bytes is left alone.
    """
    if path.is_symlink():
        path = path.resolve()
    if path.exists():
        access = S_IMODE(path.stat().st_mode), path.stat().st_gid
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            if access:
                give_access(partial, *access)
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if only_over is not None and path.exists() and path.read_bytes() != only_over:
            raise InUse(f"`{path}` was saved while the command ran. Run it again.")
        try:
            partial.replace(path)
        except PermissionError as error:  # Windows locks a file that a spreadsheet has open
            raise InUse(
                f"`{path}` could not be replaced. If it is open in another program, save and close "
                "it there, then run the command again."
            ) from error
    finally:
        partial.unlink(missing_ok=True)
