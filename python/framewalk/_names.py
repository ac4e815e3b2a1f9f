"""Which of a notebook's DataFrames a text reads.

A name that is missed could leave a sample in the DataFrame's place, and one too many only reads a few rows. So in
doubt a name counts.
"""

from __future__ import annotations

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

_SQL_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\w+|\S""", re.DOTALL)
# Engines differ on whether `\'` ends a string, `#` starts a comment and `$$` quotes.
_UNCLEAR_QUOTES = re.compile(r"""\\['"]|#.*['"]|\$\w*\$""")
_BEFORE_A_TABLE = {"from", "join", "straight_join", "table", "into", "update", "truncate", "references", "like"}
_AFTER_FROM = {"select", "where", "group", "order", "having", "qualify", "window", "limit", ";"}
_NOTEBOOK_LINE = re.compile(r"^[ \t]*[%!].*", re.MULTILINE)


def named(text: str, on: str | None, frames: Collection[str]) -> list[str]:
    """A variable must match exactly. A table ignores letter case, unless one of `frames` matches exactly."""
    with warnings.catch_warnings():
        # Python has no say in a text that it will not run.
        warnings.simplefilter("ignore")
        program = _parse_python(text)
        variables, tables = _python_names(program) if program else (set(), set(_sql_tables(text)))
    if on:
        tables.add(on)
    loose = {table.lower() for table in tables if table not in frames}
    return [name for name in frames if name in variables or name in tables or name.lower() in loose]


def _parse_python(text: str) -> ast.Module | None:
    for source in (text, textwrap.dedent(_NOTEBOOK_LINE.sub("", text))):
        try:
            symtable.symtable(source, "<cell>", "exec")
            return ast.parse(source)
        except (SyntaxError, ValueError):
            continue
    return None


def _python_names(program: ast.Module) -> tuple[set[str], set[str]]:
    """The variables that the program reads before it sets them, and the tables that its strings may name."""
    variables: set[str] = set()
    own: set[str] = set()
    for statement in program.body:
        scope = symtable.symtable(ast.unparse(statement), "<cell>", "exec")
        variables |= set(_globals_read(scope)) - own
        # An assignment within `if` or `for` may never run.
        if isinstance(statement, (ast.Assign, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)):
            own |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_local()}

    nodes = list(ast.walk(program))
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    tables = {table for string in strings for table in _sql_tables(string)}
    for node in nodes:
        match node:
            case ast.Call(func=ast.Attribute(attr="sql"), args=[ast.Constant(), *_], keywords=[]):
                pass
            case ast.Call(func=ast.Attribute(attr="table"), args=[ast.Constant(value=str(name))]):
                tables.add(name.strip("`"))
            case ast.Call(func=ast.Attribute(attr="sql" | "table")):
                # The name is computed, as in `spark.sql(f"SELECT * FROM {name}")`.
                tables.update(word for string in strings for word in re.findall(r"\w+", string))
    return variables, tables


def _globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        # `is_global` alone also holds for the locals of a function that is called `top`.
        if symbol.is_referenced() and (scope.get_type() == "module" or (symbol.is_global() and not symbol.is_local())):
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from _globals_read(inner)


@dataclass
class _Level:
    """What is known within one pair of parentheses."""

    in_from: bool = False
    has_select: bool = False
    ctes: set[str] = field(default_factory=set)
    # The CTE that these parentheses define. Inside them its name still means the table.
    defines: str | None = None


def _sql_tables(text: str) -> Iterator[str]:
    """The words that stand where a table can. A column, an alias or a CTE may share a DataFrame's name."""
    if _UNCLEAR_QUOTES.search(text):
        yield from re.findall(r"\w+", text)
        return
    levels = [_Level()]
    before = ["", ""]
    for token in _SQL_TOKEN.findall(text):
        if token.startswith(("--", "/*")):
            continue
        word, level, name = token.lower(), levels[-1], token.strip("\"`'")
        # The dot is for `public.orders`, and the parenthesis for `FROM (a JOIN b)` and `IDENTIFIER('orders')`.
        is_table = before[-1] in _BEFORE_A_TABLE or (level.in_from and before[-1] in (",", "(", ".", "only", "using"))
        if word == "(":
            in_from = is_table or before[-1] == "identifier"
            levels.append(_Level(in_from, defines=before[-2] if before[-1] == "as" else None))
        elif word == ")" and len(levels) > 1:
            if cte := levels.pop().defines:
                levels[-1].ctes.add(cte)
        elif is_table and not any(name.lower() in outer.ctes for outer in levels):
            yield name

        if word in ("from", "update"):
            level.in_from = True
        elif word in _AFTER_FROM and before[-1] not in (".", "as"):
            level.in_from = False
        # A second SELECT may start a new statement, even without a semicolon.
        if word == ";" or (word == "select" and level.has_select):
            level.ctes.clear()
        if word in ("select", "with", ";"):
            level.has_select = word == "select"
        before = [before[-1], word]
