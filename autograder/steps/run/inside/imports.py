"""Compiles a student's code so that an import which fails costs nothing until it is used."""

import __future__

import ast
import builtins
import copy
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import decode_source
from types import CodeType
from typing import Any

from autograder.steps.run.inside import faults, newer_syntax
from autograder.steps.run.inside.unavailable import failed_import

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


def install(scratch: str) -> None:
    """Give compiled code its two helpers, and compile the student's own modules alike."""
    vars(builtins).update(
        __failed_import__=failed_import, __needs_python__=newer_syntax.needs_python
    )
    faults.student_folders.append(scratch)

    def finder(path: str) -> FileFinder:
        if not faults.is_student_file(f"{path}/"):
            raise ImportError
        return FileFinder(path, (_Loader, [".py"]))

    sys.path_hooks.insert(0, finder)
    sys.path.insert(0, scratch)


def compile_leniently(tree: ast.Module, filename: str, flags: int = 0) -> CodeType:
    if any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(tree)):
        tree = copy.deepcopy(tree)
        ast.fix_missing_locations(_Deferring().visit(tree))
    code: CodeType = compile(tree, filename, "exec", flags)
    return code


class _Loader(SourceFileLoader):
    def source_to_code(self, data: Any, path: Any, **options: Any) -> CodeType:  # type: ignore[override]
        return compile_leniently(newer_syntax.parse(decode_source(data), path), path)


class _Deferring(ast.NodeTransformer):
    """Gives each imported name a `try` of its own, unless the student has a fallback."""

    def visit_Try(self, node: ast.Try) -> ast.AST:
        if not node.handlers:
            return self.generic_visit(node)
        body, node.body = node.body, []
        self.generic_visit(node)
        node.body = body
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        suppresses = any("suppress" in ast.unparse(item) for item in node.items)
        return node if suppresses else self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        statements = []
        for alias in node.names:
            package = "" if alias.asname else alias.name.partition(".")[0]
            statements.append(_deferred(ast.Import([alias]), alias.asname or package, package))
        return _placed(statements, node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        if node.module == "__future__" or node.names[0].name == "*":
            return [node]
        statements = [
            _deferred(ast.ImportFrom(node.module, [alias], node.level), alias.asname or alias.name)
            for alias in node.names
        ]
        return _placed(statements, node)


def _deferred(statement: ast.stmt, name: str, package: str = "") -> ast.stmt:
    value = ast.Call(ast.Name("__failed_import__", ast.Load()), [ast.Constant(package)], [])
    bind = ast.Assign([ast.Name(name, ast.Store())], value)
    handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, [bind])
    return ast.Try([statement], [handler], [], [])


def _placed(statements: list[ast.stmt], original: ast.stmt) -> list[ast.stmt]:
    return [ast.copy_location(statement, original) for statement in statements]
