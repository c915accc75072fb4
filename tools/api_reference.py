"""Signatures and docstrings as Markdown, read from source code. Nothing is imported or run."""

import ast
import re
import textwrap

FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
MOST_LINES = 30  # shown of a constant's value


def _names(node: ast.AST) -> list[str]:
    """The public names that one statement defines."""
    if isinstance(node, Definition):
        is_overload = any(ast.unparse(part).endswith("overload") for part in node.decorator_list)
        names = [] if is_overload else [node.name]
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = [part for target in targets for part in ast.walk(target)]
        names = [p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)]
    else:
        names = []
    return [name for name in names if not name.startswith("_")]


def public_names(source: str) -> list[str]:
    return [name for node in ast.parse(source).body for name in _names(node)]


def reexported(source: str) -> dict[str, str]:
    """The names in a module's `_all_`, each with the module of the course that defines it."""
    origins, offered = {}, []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.module:
            origins |= {alias.name: node.module.removeprefix("bms_course.") for alias in node.names}
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "_all_":
            offered = re.findall(r"\w+", ast.unparse(node.value))  # names, bare or in quotes
    return {name: origins[name] for name in offered}


def prose(text: str) -> str:
    """Plain text as Markdown. Only `code` is markup, so [batch, n] and <pad> stay as they are."""
    return re.sub(r"`[^`]+`|([\\\[\]<>*_$#@|~^{}])", lambda m: rf"\{m[1]}" if m[1] else m[0], text)


def _start(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1


def _header(node: Definition, lines: list[str]) -> list[str]:
    """The lines of a `def` or `class` statement before its body, decorators included."""
    found = lines[_start(node) : max(node.lineno, _start(node.body[0]))]
    while not found[-1].strip() or found[-1].lstrip().startswith("#"):
        found.pop()
    found[-1] = found[-1].removesuffix(":")
    return [line for line in found if "register_keras_serializable" not in line]


def _entry(code: list[str], *documented: Definition) -> str:
    signature = textwrap.dedent("\n".join(code))
    docstrings = (prose(ast.get_docstring(node) or "") for node in documented)
    return "\n\n".join([f"```{{.python .signature}}\n{signature}\n```", *filter(None, docstrings)])


def _class(node: ast.ClassDef, lines: list[str]) -> str:
    documented: list[Definition] = [node]
    code, methods = _header(node, lines), []
    for part in node.body:
        if not isinstance(part, FUNCTIONS):
            code += lines[part.lineno - 1 : part.end_lineno] if _names(part) else []
        elif part.name == "__init__":
            code += _header(part, lines)
            documented.append(part)
        elif _names(part) or part.name.endswith("__"):
            methods.append(f"::: {{.method}}\n{_entry(_header(part, lines), part)}\n:::")
    return "\n\n".join([_entry(code, *documented), *methods])


def describe(source: str, level: int = 2, prefix: str = "api") -> str:
    """A section for each public name in `source`, with the anchor `prefix-name`."""
    lines, sections = source.splitlines(), []
    for node in ast.parse(source).body:
        if not (names := _names(node)):
            continue
        if isinstance(node, ast.ClassDef):
            body = _class(node, lines)
        elif isinstance(node, FUNCTIONS):
            body = _entry(_header(node, lines), node)
        else:
            code = lines[node.lineno - 1 : node.end_lineno]
            body = _entry(code if len(code) <= MOST_LINES else [*code[:MOST_LINES], "    ..."])
        title = ", ".join(f"`{name}`" for name in names)
        others = "".join(f"[]{{#{prefix}-{name}}}" for name in names[1:])
        sections.append(
            f"{'#' * level} {title} {{#{prefix}-{names[0]} .api}}\n\n{body}\n\n{others}"
        )
    return "\n\n".join(sections)
