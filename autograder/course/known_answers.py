"""A task's model answer, other correct solutions and known mistakes, as source code."""

import ast
import functools
import inspect
import textwrap
from collections.abc import Mapping

from autograder.base.errors import CourseError
from autograder.course.importing import public_name
from autograder.course.lab import Lab
from autograder.rule.task import Task, Variant

MODEL = Variant("The model answer", {})


@functools.cache
def source_of(lab: Lab, task: Task, variant: Variant) -> str:
    """The variant as a student would have it in the answer cell."""
    if isinstance(variant.code, Mapping):
        return _edited(lab.model_answer(task), task, variant.title, variant.code)
    function = _function(textwrap.dedent(inspect.getsource(variant.code)), variant.code.__name__)
    function.name, function.decorator_list, function.returns = task.function, [], None
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    used = sorted({node.id for node in ast.walk(function) if isinstance(node, ast.Name)})
    modules = {name: variant.code.__globals__.get(name) for name in used}
    imports = [
        f"import {public_name(module)} as {name}".removesuffix(f" as {public_name(module)}")
        for name, module in modules.items()
        if inspect.ismodule(module)
    ]
    return "\n".join([*imports, ast.unparse(function)])


def _function(source: str, name: str) -> ast.FunctionDef:
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return next(function for function in functions if function.name == name)


def _edited(source: str, task: Task, title: str, edits: Mapping[str, str]) -> str:
    for old, new in edits.items():
        if not old:
            function = _function(source, task.function)
            first = function.body[1 if ast.get_docstring(function) else 0]
            lines = source.splitlines()
            lines.insert(first.lineno - 1, " " * first.col_offset + new)
            source = "\n".join(lines)
        elif source.count(old) == 1:
            source = source.replace(old, new)
        else:
            raise CourseError(
                f"{task.function}, {title!r}: the text {old!r} must occur once in the model "
                f"answer, but occurs {source.count(old)} times"
            )
    return source


def parameter_names(lab: Lab, task: Task) -> list[str]:
    return [name.arg for name in _function(lab.model_answer(task), task.function).args.args]
