"""A core and the controller as one design, with the ID that tells it from any other."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from fpga_ctrl_rtl import RTL_ROOT
from pqrig.core.description import CONTROLLER_PARAMETERS as CONTROLLER_PARAMETERS
from pqrig.core.description import evaluate
from pqrig.core.file_lists import read_text
from pqrig.core.identity import Identity
from pqrig.core.manifest import Manifest, load_manifest, reference_manifests
from pqrig.core.settings import NotServedError
from pqrig.core.sources import SYSTEM_FILE, Sources, gather_sources
from pqrig.core.system import render_system
from pqrig.errors import RequestError
from pqrig.soak import LANES as SOAK_LANES
from pqrig_vectors import Suite, suite_names
from pqrig_vectors.errors import did_you_mean


@dataclass(frozen=True)
class Instance:
    """A core with its controller and buffers, ready to simulate or synthesise as `pqrig_top`."""

    manifest: Manifest
    identity: Identity
    sources: Sources

    @property
    def build_id(self) -> str:
        return self.identity.build_id

    @property
    def parameters(self) -> dict[str, Any]:
        return self.identity.all_parameters

    @property
    def core_sources(self) -> tuple[Path, ...]:
        """The user's own files: sources, headers and data."""
        return self.sources.originals

    def write_sources(self, folder: Path) -> list[Path]:
        """Return all sources in compilation order, with includes and defines already applied.

        The core's are written into `folder`, which is where a tool must run to find the data files.
        """
        system = folder / SYSTEM_FILE
        core = self.sources.write(folder)
        system.write_text(self._render_system())
        return [*controller_sources(), *core, system]

    def _render_system(self, rom: bytes | None = None) -> str:
        # GHDL has put the parameters of a VHDL top in place already.
        vhdl, top = self.sources.vhdl, self.manifest.top
        if vhdl and vhdl.entity.lower() == top.lower():
            return render_system(vhdl.entity, self.identity, rom, takes_parameters=False)
        return render_system(top, self.identity, rom)

    def _with_build_id(self) -> "Instance":
        parts = [
            self._render_system(rom=b"\0\0").encode(),
            json.dumps(self.identity.model_dump(mode="json"), sort_keys=True).encode(),
            json.dumps(self.manifest.verilator_flags).encode(),
            *(read_text(source).encode() for source in controller_sources()),
            *self.sources.fingerprint(),
        ]
        build_id = sha256(b"".join(sha256(part).digest() for part in parts)).hexdigest()[:16]
        return replace(self, identity=self.identity.model_copy(update={"build_id": build_id}))


def controller_sources() -> list[Path]:
    sources = (RTL_ROOT / "ctrl").glob("*.sv")
    return sorted(sources, key=lambda path: (not path.stem.endswith("_pkg"), path.name))


def find_manifest(suite_name: str, core: Path | None) -> Manifest:
    """Return the manifest at `core`, or else that of the suite's reference core."""
    if core is None:
        for manifest in reference_manifests():
            if manifest.serves(suite_name):
                return manifest.for_suite(suite_name)
        raise NotServedError(f"No reference core serves {suite_name}. Give your own with --core.")
    manifest = load_manifest(core)
    if not manifest.serves(suite_name):
        served = ", ".join(manifest.suites)
        raise NotServedError(
            f"{manifest.path}: suites: the core serves {served}, but not {suite_name}; "
            "run one of those, or add this one."
        )
    # An override with a mistyped glob would have the wrong sources tested, and say nothing.
    for glob in manifest.overrides:
        if glob not in manifest.overrides_for(suite_name) and not suite_names(glob):
            problem = f"it matches no suite.{did_you_mean(glob, suite_names())}"
            raise manifest.error(f'overrides."{glob}"', problem)
    return manifest.for_suite(suite_name)


def instantiate(
    suite: Suite[Any],
    core: Path | None = None,
    parameters: Mapping[str, object] | None = None,
    fit: str | None = None,
) -> Instance:
    """Build nothing yet, but check everything. `parameters` win over those chosen for `fit`."""
    manifest = find_manifest(suite.name, core)
    overrides = dict(parameters or {})
    if SOAK_LANES in overrides:
        from pqrig.soak.design import instantiate_with_soak

        return instantiate_with_soak(suite, core, overrides, fit)
    known = [*manifest.parameters, *CONTROLLER_PARAMETERS]
    for name in overrides.keys() - known:
        hint = did_you_mean(name.upper(), known)
        raise RequestError(f"{manifest.name} has no parameter {name!r}.{hint}")
    if fit is not None:
        from pqrig.sizing import choose_parameters

        overrides = {**choose_parameters(manifest, suite, fit, overrides), **overrides}

    identity, scope = evaluate(manifest, suite, overrides)
    sources = gather_sources(manifest, scope)
    if manifest.top in sources.undefined:
        raise manifest.error(
            "top", f"no source defines {manifest.top}; name your wrapper, or add it to sources"
        )
    # Defines and generics may have looked at more settings.
    identity = identity.model_copy(update={"settings": dict(scope.settings_used)})
    return Instance(manifest, identity, sources)._with_build_id()


def describe(manifest: Manifest, suite: Suite[Any], overrides: Mapping[str, object]) -> Identity:
    """Work out parameters and buffers without touching a source; the build ID stays empty."""
    return evaluate(manifest.for_suite(suite.name), suite, overrides)[0]
