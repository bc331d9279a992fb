"""dvc.yaml must name all the code that a stage imports, or DVC serves stale results."""

import ast
import re
from pathlib import Path
from typing import get_args

import grimp
import pytest
from ruamel.yaml import YAML

from qgcore.config.runs import Family

ROOT = Path(__file__).resolve().parents[2]
STAGES = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
# Modules that are imported by name, which grimp cannot see, under the module that asks for them.
BY_NAME = {
    "qgcore.stages.train": ["qgcore.models.{}.learner"],
    "qgcore.decoding.generator": ["qgcore.decoding.{}.generator"],
    "qgcore.models.stored": ["qgcore.models.{}.settings"],
}
TELEMETRY_OFF = re.compile(r"import os|os\.environ\.setdefault\('\w*(TRACK|TELEMETRY|ANALYTICS).*")


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("qgcore", cache_dir=None)


def file_of(module):
    path = Path(*module.split("."))
    return path / "__init__.py" if (ROOT / path).is_dir() else path.with_suffix(".py")


def holds_logic(file):
    """Whether there is more than a docstring and the switches that turn telemetry off."""
    tree = ast.parse((ROOT / file).read_text())
    body = tree.body[1:] if ast.get_docstring(tree) else tree.body
    return not all(TELEMETRY_OFF.fullmatch(ast.unparse(statement)) for statement in body)


def imported_by(graph, start, family):
    found, pending = set(), [start]
    while pending:
        if (module := pending.pop()) and module not in found:
            found.add(module)
            pending += graph.find_modules_directly_imported_by(module)
            pending += [name.format(family) for name in BY_NAME.get(module, [])]
            pending.append(module.rpartition(".")[0])
    return found


def cases():
    for name, stage in STAGES.items():
        by_family = "${item.family}" in str(stage["deps"])
        for family in get_args(Family) if by_family else [""]:
            yield name, family


@pytest.mark.parametrize(("name", "family"), list(cases()))
def test_a_stages_imports_lie_inside_its_deps(graph, name, family):
    stage = STAGES[name]
    deps = [dep.replace("${item.family}", family) for dep in stage["deps"]]
    files = map(file_of, imported_by(graph, stage["cmd"].split()[2], family))
    outside = [file for file in files if not any(file.is_relative_to(dep) for dep in deps)]
    assert sorted(str(file) for file in outside if holds_logic(file)) == []
    assert [dep for dep in deps if dep.startswith("qgcore") and not (ROOT / dep).exists()] == []


def test_every_import_by_name_is_accounted_for(graph):
    modules = {
        module
        for name, family in cases()
        for module in imported_by(graph, STAGES[name]["cmd"].split()[2], family)
    }
    texts = {module: (ROOT / file_of(module)).read_text() for module in modules}
    assert {module for module, text in texts.items() if "import_module(" in text} == set(BY_NAME)
