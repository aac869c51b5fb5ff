"""Follows a Dockerfile with no Docker, and runs the result under gVisor with no network."""

import json
import os
import shlex
import shutil
import ssl
import subprocess
import tempfile
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import pytest

needs_runsc = pytest.mark.skipif(
    os.geteuid() != 0 or not all(map(shutil.which, ("runsc", "debootstrap"))),
    reason="needs root, runsc and debootstrap",
)
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
# What Docker gives a container's root by default.
CAPABILITIES = [
    f"CAP_{name}"
    for name in """AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE
    NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_CHROOT""".split()  # noqa: SIM905
]
CERTIFICATES = "/etc/ssl/test-certificates.pem"


@dataclass
class Image:
    root: Path
    env: dict = field(default_factory=lambda: {"PATH": PATH, "HOME": "/root"})
    workdir: str = "/"
    entrypoint: list = field(default_factory=list)

    @classmethod
    def debian(cls, root):
        """BAYESLAB_TEST_DEBIAN may name a folder that debootstrap has already filled."""
        if made := os.environ.get("BAYESLAB_TEST_DEBIAN"):
            subprocess.run(["cp", "-a", made, root], check=True)
        else:
            subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True)
        image = cls(root)
        image.copy(Path(ssl.get_default_verify_paths().cafile), CERTIFICATES)
        return image

    def path(self, inside):
        return self.root / inside.lstrip("/")

    def copy(self, source, inside):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, self.path(inside))

    def build_step(self, command):
        """Building fetches packages, so it is done in a chroot, with this machine's network."""
        env = self.env | dict.fromkeys(("PIP_CERT", "SSL_CERT_FILE"), CERTIFICATES)
        subprocess.run(["chroot", self.root, "sh", "-c", command], env=env, check=True)

    def follow(self, recipe, context):
        for line in recipe.read_text().replace("\\\n", "").splitlines():
            word, _, rest = line.partition(" ")
            match word:
                case "FROM":
                    assert rest.startswith("debian:bookworm")
                case "RUN":
                    self.build_step(rest)
                case "COPY":
                    source, target = rest.split()
                    self.copy(context / source, target)
                case "ENV":
                    self.env.update([rest.split("=", 1)])
                case "WORKDIR":
                    self.workdir = rest
                    self.path(rest).mkdir(parents=True, exist_ok=True)
                case "ENTRYPOINT":
                    self.entrypoint = json.loads(rest)
                case _:
                    assert word in ("", "#", "CMD"), line

    def run(self, command, folders=None, workdir=None):
        """As `docker run --rm --network none`, with a `-v` for each of `folders`."""
        mounts = [
            {"destination": "/proc", "type": "proc", "source": "proc"},
            *(
                {"destination": name, "type": "tmpfs", "source": "tmpfs", "options": ["mode=1777"]}
                for name in ("/tmp", "/dev/shm")
            ),
            *(
                {"destination": inside, "type": "bind", "source": str(path), "options": ["rbind"]}
                for inside, path in (folders or {}).items()
            ),
        ]
        process = {
            "user": {"uid": 0, "gid": 0},
            "args": [*self.entrypoint, *shlex.split(command)],
            "env": [f"{name}={value}" for name, value in self.env.items()],
            "cwd": workdir or self.workdir,
            "capabilities": dict.fromkeys(("bounding", "effective", "permitted"), CAPABILITIES),
        }
        kinds = ("pid", "network", "ipc", "uts", "mount")
        specification = {
            "ociVersion": "1.0.0",
            "root": {"path": str(self.root)},
            "process": process,
            "mounts": mounts,
            "linux": {"namespaces": [{"type": kind} for kind in kinds]},
        }
        with tempfile.TemporaryDirectory() as bundle:
            Path(bundle, "config.json").write_text(json.dumps(specification))
            runsc = ["runsc", "--network=none", f"--root={bundle}/state"]
            return subprocess.run(
                [*runsc, "run", "--bundle", bundle, f"bayeslab-{uuid.uuid4().hex}"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=1800,
            )


def build_context(checkout, folder):
    """What .dockerignore lets through."""
    folder.mkdir()
    for line in (checkout / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            source = checkout / line[1:]
            (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / line[1:])
    return folder
