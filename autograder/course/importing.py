"""Imports a lab's own hidden tests and helper code, under names of that lab and version alone."""

import builtins
import importlib
import re
import sys
from collections.abc import Sequence
from contextlib import chdir, nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import Any

from autograder.course.lab_folders import LabFolders, digest, files_in

PRIVATE = re.compile(r"(labkit|hidden_tests|beside)_([0-9a-f]{20})\b")


class LabModules:
    """In code that runs with `builtins`, `labkit` and the modules beside the notebook are its."""

    def __init__(self, folders: LabFolders, version: str) -> None:
        # By place and content, so that a long-lived process sees an edit.
        self._key = digest([bytes(folders.source), bytes(folders.tests), version.encode()])
        self.folders = folders
        own = [name for name in files_in(folders.source) if not name.startswith("labkit/")]
        self.has_files = any(".ipynb" not in name for name in own)
        modules = (name for name in own if name.endswith(".py"))
        self._beside = {name.partition("/")[0].removesuffix(".py") for name in modules}
        self.builtins = {**vars(builtins), "__import__": self._import}
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        _Finder.labs.setdefault(self._key, self)
        importlib.invalidate_caches()

    def test_module(self, name: str) -> ModuleType:
        return importlib.import_module(f"hidden_tests_{self._key}.{name}")

    def _import(self, name: str, *context: Any, **options: Any) -> ModuleType:
        package, dot, rest = name.partition(".")
        level = context[3] if len(context) > 3 else options.get("level")
        if package == "labkit" and not level:
            name = f"labkit_{self._key}{dot}{rest}"
        elif package in self._beside and not level:
            wants_names = context[2] if len(context) > 2 else options.get("fromlist")
            builtins.__import__(f"beside_{self._key}.{name}", *context, **options)
            return sys.modules[f"beside_{self._key}.{name if wants_names else package}"]
        return builtins.__import__(name, *context, **options)


def public_name(module: ModuleType) -> str:
    """As a notebook would import it."""
    return PRIVATE.sub(r"\1", module.__name__).removeprefix("beside.")


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, lab: LabModules) -> None:
        super().__init__(name, path)
        self._lab = lab

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._lab.builtins
        # Such code may read the lab's data by name as it is imported.
        source = self._lab.folders.source
        with chdir(source) if self._lab.has_files else nullcontext():
            super().exec_module(module)

    def get_code(self, fullname: str) -> CodeType:
        """Bytecode is trusted by the file's size and second, which a quick edit can leave as is."""
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder:
    labs: dict[str, LabModules] = {}  # noqa: RUF012

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        private = PRIVATE.match(name)
        if not private or not (lab := cls.labs.get(private[2])):
            return None
        spec = PathFinder.find_spec(name, path) if path else _package(name, private[1], lab.folders)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.origin, lab)
        return spec


def _package(name: str, kind: str, lab: LabFolders) -> ModuleSpec | None:
    folders = {"labkit": lab.labkits, "hidden_tests": [lab.tests], "beside": [lab.source]}[kind]
    first = next((f / "__init__.py" for f in folders if (f / "__init__.py").is_file()), None)
    spec = spec_from_file_location(name, first) if first else ModuleSpec(name, None)
    if spec:
        spec.submodule_search_locations = list(map(str, folders))
    return spec
