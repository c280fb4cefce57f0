"""The clients, packed from their sources with the standard library alone.

Lock files hold an archive's hash, so every process on every machine must pack the same bytes.
Hence no clock, and no compression, whose output differs from one zlib to another.
"""

import io
import json
import struct
import tarfile
import zlib
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import metadata
from zipfile import ZipFile, ZipInfo

from django.conf import settings

Files = dict[str, bytes]

_SERVER = metadata("reef-tavern")
VERSION = _SERVER["Version"]
WHEEL_NAME = f"reef_tavern_client-{VERSION}-py3-none-any.whl"
MAX_STORED_BLOCK = 0xFFFF

LAUNCHER = """\
import sys

if sys.version_info < (3, 11):
    sys.exit("tavern: Python 3.11 or later is needed.")

from tavern.client.cli.main import main

main({url!r})
"""
DIST_INFO = {
    "METADATA": f"""\
Metadata-Version: 2.1
Name: reef-tavern-client
Version: {VERSION}
Summary: The Python SDK and the tavern command of Reef Tavern
Requires-Python: {_SERVER["Requires-Python"]}
""",
    "WHEEL": """\
Wheel-Version: 1.0
Generator: reef-tavern
Root-Is-Purelib: true
Tag: py3-none-any
""",
    "entry_points.txt": """\
[console_scripts]
tavern = tavern.client.cli.main:main
""",
}


@dataclass(frozen=True)
class Archive:
    content: bytes
    content_type: str

    @cached_property
    def sha256(self) -> str:
        return sha256(self.content).hexdigest()


@cache
def zipapp(url: str) -> Archive:
    """The CLI as one file, whose default server is `url`."""
    launcher = {"__main__.py": LAUNCHER.format(url=url).encode(), "tavern/__init__.py": b""}
    return _zip(launcher | _python_sources(), prefix=b"#!/usr/bin/env python3\n")


@cache
def wheel() -> Archive:
    """It has no tavern/__init__.py, which would hide a server that is installed from a clone."""
    info = f"reef_tavern_client-{VERSION}.dist-info"
    files = _python_sources() | {f"{info}/{n}": text.encode() for n, text in DIST_INFO.items()}
    record = "".join(
        f"{name},sha256={urlsafe_b64encode(sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for name, data in files.items()
    )
    return _zip(files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n".encode()})


@cache
def npm_sdk() -> Archive:
    """@tavern/sdk with the API's types inside, as @tavern/sdk/shared, so that it needs no peer."""
    manifest = json.loads((settings.ASSETS_DIR / "sdk/client/package.json").read_bytes())
    del manifest["peerDependencies"], manifest["peerDependenciesMeta"]
    shared = {"types": "./shared/index.d.ts", "default": "./shared/index.js"}
    manifest["exports"] = {".": manifest["exports"], "./shared": shared}
    manifest["files"].append("shared")
    sources = _read("sdk/client", "src/**/*.js", "types/**/*.d.ts")
    return _tarball(
        {"package.json": json.dumps(manifest, indent=2).encode()}
        | {n: s.replace(b'"@tavern/shared"', b'"@tavern/sdk/shared"') for n, s in sources.items()}
        | _read("sdk", "shared/index.d.ts", "shared/index.js")
    )


@cache
def npm_shared() -> Archive:
    """For programs that import the types from @tavern/shared."""
    return _tarball(_read("sdk/shared", "package.json", "index.d.ts", "index.js"))


def _python_sources() -> Files:
    return _read(".", "tavern/client/**/*.py", "tavern/client/py.typed")


def _read(folder: str, *patterns: str) -> Files:
    root = settings.ASSETS_DIR / folder
    found = sorted(file for pattern in patterns for file in root.glob(pattern))
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in found}


def _zip(files: Files, prefix: bytes = b"") -> Archive:
    packed = io.BytesIO()
    packed.write(prefix)
    with ZipFile(packed, "w") as zipped:
        for name, data in files.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # a regular file that all may read
            zipped.writestr(entry, data)
    return Archive(packed.getvalue(), "application/zip")


def _tarball(files: Files) -> Archive:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return Archive(_stored_gzip(packed.getvalue()), "application/gzip")


def _stored_gzip(data: bytes) -> bytes:
    """Even at level 0, the gzip module leaves the header and the blocks' sizes to its build."""
    parts = [b"\x1f\x8b\x08\0\0\0\0\0\0\xff"]
    for start in range(0, len(data), MAX_STORED_BLOCK):
        block = data[start : start + MAX_STORED_BLOCK]
        is_last = start + len(block) == len(data)
        parts += [struct.pack("<?HH", is_last, len(block), len(block) ^ 0xFFFF), block]
    return b"".join([*parts, struct.pack("<II", zlib.crc32(data), len(data))])
