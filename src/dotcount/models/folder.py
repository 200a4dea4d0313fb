"""Model folders: a manifest, safetensors weights, and ONNX graphs that point into them."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from dotcount.core.errors import ModelError, UsageError, raised_as
from dotcount.io.documents import read_json
from dotcount.io.files import atomically, read_bytes, write_bytes
from dotcount.models.engines import graph_file
from dotcount.models.hub import HUB_BACKBONES
from dotcount.models.manifest import (
    BACKBONE_FILE,
    FORMAT_VERSION,
    MANIFEST_FILE,
    WEIGHTS_FILE,
    Manifest,
)
from dotcount.models.registry import Config

SHIPPED = {name: Path(__file__).parents[1] / "weights" / name for name in ("objects", "crowd")}
NEAR = "near"
"""A crowd model may hold a second one in a folder of this name."""
_NEAR_MANIFEST = f"{NEAR}/{MANIFEST_FILE}"
_REMEDY = "fetch, copy or train the model again"


class _Version(BaseModel):
    format_version: int


@dataclass(frozen=True)
class ModelFolder:
    """A model on disk. Reading one never unpickles, runs code or writes."""

    path: Path
    manifest: Manifest

    @classmethod
    @raised_as(ModelError)
    def find(cls, model: str | os.PathLike[str]) -> Self:
        """Open a shipped model by name, or a folder by path."""
        path = SHIPPED.get(model, Path(model)) if isinstance(model, str) else Path(model)
        file = path / MANIFEST_FILE
        if not os.path.isfile(file):
            raise UsageError(
                f"{model}: no such model; use {', '.join(SHIPPED)}, "
                f"or a folder that holds a {MANIFEST_FILE}"
            )
        expected = f"a dotcount model; {_REMEDY}"
        if read_json(file, _Version, expected).format_version > FORMAT_VERSION:
            raise ModelError(f"{file}: written by a newer dotcount; upgrade to use it")
        return cls(path, read_json(file, Manifest, expected))

    def near(self) -> Self | None:
        """The model that counts for this one where there is no plain crowd, if it has one."""
        if not (sha256 := self.manifest.sha256.get(_NEAR_MANIFEST)):
            return None
        self._read(_NEAR_MANIFEST, sha256)
        return self.find(self.path / NEAR)

    def manifests(self) -> list[Manifest]:
        """Its own, and that of any near model."""
        return [each.manifest for each in (self, self.near()) if each]

    @raised_as(ModelError)
    def read_files(self) -> dict[str, bytes]:
        """All that it takes to run its own network, checked against the hashes."""
        return with_backbone(self.manifest.config, self.own_files() | self.stored_backbone())

    def whole(self) -> dict[str, bytes]:
        """The files of a copy that needs no download."""
        near = self.near()
        return self.read_files() | (near.as_near(near.read_files()) if near else {})

    def as_stored(self) -> dict[str, bytes]:
        """The files of a copy that holds a hub backbone only where this folder does."""
        near = self.near()
        further = near.as_near(near.as_stored()) if near else {}
        return self.own_files() | self.stored_backbone() | further

    def as_near(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Its manifest and `files`, by their names in a folder whose near model it is."""
        files = {**files, MANIFEST_FILE: read_bytes(self.path / MANIFEST_FILE)}
        return {f"{NEAR}/{name}": content for name, content in files.items()}

    def own_files(self) -> dict[str, bytes]:
        """The weights and graphs, without any hub backbone."""
        graphs, hashes = self.manifest.config.graphs, self.manifest.sha256
        twins = (graph_file(graph, int8=True) for graph in graphs)
        names = (WEIGHTS_FILE, *map(graph_file, graphs), *(t for t in twins if t in hashes))
        return {name: self._read(name, hashes.get(name)) for name in names}

    def stored_backbone(self) -> dict[str, bytes]:
        """The hub backbone, if it is here for offline use. A model made from this one gets it."""
        hub_file = HUB_BACKBONES.get(self.manifest.config.backbone.name)
        if hub_file and (self.path / BACKBONE_FILE).exists():
            return {BACKBONE_FILE: self._read(BACKBONE_FILE, hub_file.sha256)}
        return {}

    @raised_as(ModelError)
    def _read(self, name: str, sha256: str | None) -> bytes:
        content = read_bytes(self.path / name)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise ModelError(
                f"{self.path / name}: damaged or changed since it was written; {_REMEDY}"
            )
        return content


def with_backbone(config: Config, files: dict[str, bytes]) -> dict[str, bytes]:
    """The files, with the hub's backbone if they need one and lack it."""
    hub_file = HUB_BACKBONES.get(config.backbone.name)
    if hub_file and BACKBONE_FILE not in files:
        return files | {BACKBONE_FILE: hub_file.read()}
    return files


def write_model(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    """Write a model's files into `folder`, and last the manifest that vouches for them."""
    for name, content in files.items():
        write_bytes(folder / name, content)
    own = (name for name in files if not name.endswith(BACKBONE_FILE))
    hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in own}
    text = manifest.model_copy(update={"sha256": hashes}).model_dump_json(indent=2)
    write_bytes(folder / MANIFEST_FILE, f"{text}\n".encode())


def write_new_model(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    """Write a whole model folder at once. Nothing is overwritten but a copy of the same model."""
    if not folder.exists():
        with atomically(folder) as scratch:
            write_model(scratch, manifest, files)
        return
    found = (folder / MANIFEST_FILE).is_file() and ModelFolder.find(folder).manifest
    is_same = found and found.model_dump() == manifest.model_dump()
    if not folder.is_dir() or (any(folder.iterdir()) and not is_same):
        raise UsageError(f"{folder}: already holds something else; name a new or empty folder")
    write_model(folder, manifest, files)
