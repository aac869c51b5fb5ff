"""The versions in use here of all that the grader needs on Linux, directly or not."""

from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# The zip may be made on a Mac.
LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}


def pins() -> list[str]:
    lines: dict[str, str] = {}
    seen: set[tuple[str, str]] = set()
    pending = [("bayeslab", "grader")]
    while pending:
        package, extra = pending.pop()
        if (package, extra) in seen:
            continue
        seen.add((package, extra))
        for needed in map(Requirement, metadata.requires(package) or []):
            if needed.marker and not needed.marker.evaluate({**LINUX, "extra": extra}):
                continue
            name = canonicalize_name(needed.name)
            try:
                lines[name] = f"{name}=={metadata.version(name)}"
            except metadata.PackageNotFoundError:  # only Linux needs it
                lines[name] = f"{name}{needed.specifier}"
            else:
                pending += [(name, each) for each in ("", *needed.extras)]
    return sorted(lines.values())
