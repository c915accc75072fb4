"""Build the Quarto site into _docs/ and check its links. Usually run as `python3 run site`.

The notebooks go through nbdev's processor, but not its default steps, which hide exported cells
and execute them for `show_doc`. Here no cell runs: the pages show the saved outputs.
"""

import argparse
import base64
import json
import posixpath
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml
from fastcore.ansi import strip_ansi as strip_colours
from fastcore.nbio import mk_cell, write_nb
from nbdev.process import NBProcessor
from nbdev.processors import hide_, hide_line, populate_language, strip_ansi

from tools.api_reference import describe, prose, public_names, reexported
from tools.check_links import broken_links, is_external
from tools.stamp_lessons import HEADING, read_home

ROOT = Path(__file__).resolve().parents[1]
# Each part of the course, by the number of its first lesson.
PARTS = {
    0: "The task",
    3: "The model",
    9: "Making it learn",
    13: "Making it read",
    17: "Around the Transformer",
}
# These pages of docs/ come first in the sidebar, and the others follow by name.
FIRST_DOCS = ["cli.md", "measurements.md", "model_card.md"]

TITLE = re.compile(r"\s*# (.+)(?:\n+> (.+))?")
# Code and mathematics are matched first and left alone: in a SMILES, [Si](C) is no link.
LINK = re.compile(r"(`+).+?(?<!`)\1(?!`)|\$\$.+?\$\$|\$[^$\n]+\$|(?<=\]\()([^()\s]+)", re.DOTALL)


def change_links(text: str, change: Callable[[str], str]) -> str:
    """Markdown with `change` applied to the address of every relative link and image."""
    return LINK.sub(lambda m: change(m[2]) if m[2] and not is_external(m[2]) else m[0], text)


def place(name: str) -> str | None:
    """Where a file of the checkout goes in the site, if it does."""
    if name.startswith("docs/"):
        return name
    if name.startswith("nbs/") and not name.startswith("nbs/api/checks/"):
        return name.removeprefix("nbs/")
    return None


def is_page(path: Path, nbs: Path) -> bool:
    """Whether a notebook counts: nbdev too passes over names that start with `.` or `_`."""
    return not any(part[0] in "._" for part in path.relative_to(nbs).parts)


def relink(text: str, source: Path, root: Path) -> str:
    """Turn links that work in the checkout into links that work on the site."""
    name = source.relative_to(root).as_posix()

    def change(link: str) -> str:
        path, mark, anchor = link.partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
        if not path or not (root / unquote(target)).exists():
            return link  # a generated page, or a fault for the link check to report
        if (there := place(target)) and (root / unquote(target)).is_file():
            return posixpath.relpath(there, posixpath.dirname(place(name) or "")) + mark + anchor
        home = read_home(root / "settings.ini")
        return f"https://github.com/{home.project}/blob/{home.branch}/{target}{mark}{anchor}"

    return change_links(text, change)


def split_title(text: str, source: Path) -> tuple[str, str, str]:
    """A page's `# Title`, its `> description` if it has one, and the rest."""
    if not (found := TITLE.match(text)):
        raise ValueError(f"{source}: must start with a `# Title`")
    return found[1], found[2] or "", text[found.end() :].strip()


def front_matter(title: str, subtitle: str = "") -> str:
    fields = {"title": title, "subtitle": subtitle} if subtitle else {"title": title}
    return f"---\n{yaml.safe_dump(fields, allow_unicode=True, width=1000)}---\n"


def is_exported(cell: Any) -> bool:
    return cell.cell_type == "code" and bool({"export", "exports"} & set(cell.directives_))


def destination(cell: Any) -> str:
    """The module that a cell names, as in `#| exports grid`, or "" for its notebook's own."""
    return cell.directives_.get("exports", "").strip() if is_exported(cell) else ""


def fold(cell: Any, summary: str, shown: bool) -> None:
    options = f"#| code-fold: {'show' if shown else 'true'}\n#| code-summary: {json.dumps(summary)}"
    cell.source = f"{options}\n{cell.source}"


class Notebook:
    """A notebook with its directives read, its title taken off and its links made the site's."""

    def __init__(self, path: Path, root: Path) -> None:
        steps = [populate_language, strip_ansi, hide_line, hide_]
        self.nb = NBProcessor(path, steps, process=True).nb
        self.name = path.relative_to(root / "nbs").as_posix()
        cells = self.nb.cells
        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = relink(cell.source, path, root)
        self.title, self.description, cells[0].source = split_title(cells[0].source, path)
        module = "".join(cell.directives_.get("default_exp", "") for cell in cells).strip()
        self.module = module.removesuffix(".__init__")
        self.is_package = self.module != module
        self.cells = [cell for cell in cells if cell.source.strip()]
        own = [cell for cell in self.cells if is_exported(cell) and not destination(cell)]
        self.exported = "\n".join(cell.source for cell in own)

    @property
    def reference(self) -> str:
        """The page that describes this notebook's module."""
        return self.name if self.name.startswith("api/") else f"api/{self.module}.qmd"

    def write(self, folder: Path, title: str, cells: list[Any]) -> None:
        self.nb.cells = [mk_cell(front_matter(title, self.description), "raw"), *cells]
        (folder / self.name).parent.mkdir(parents=True, exist_ok=True)
        write_nb(self.nb, folder / self.name)

    def write_lesson(self, folder: Path, pages: dict[str, str]) -> None:
        """Show all the code, and link an exported cell to its module's page among `pages`."""
        for cell in self.cells:
            if is_exported(cell):
                word = "exports" if "exports" in cell.directives_ else "export"
                word, to = f"{word} {destination(cell)}".strip(), destination(cell) or self.module
                fold(cell, f"`#| {word}` to [bms_course.{to}]({pages[to]})", True)
            elif cell.cell_type == "code" and cell.source.startswith(HEADING):
                fold(cell, "Set-up, the same in every lesson", False)
        self.write(folder, self.title, self.cells)

    def write_module(self, folder: Path) -> None:
        """Keep the prose, and put signatures and docstrings before each cell's folded source."""
        cells = []
        for cell in self.cells:
            if is_exported(cell):
                if entries := describe(cell.source):
                    cells.append(mk_cell(entries, "markdown"))
                only_imports = re.match(r"(import|from) ", cell.source) and not entries
                fold(cell, "Imports" if only_imports else "Source", False)
            cells.append(cell)
        self.write(folder, f"bms_course.{self.module}", cells)


def _write(path: Path, *blocks: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def _by_part(lessons: list[Notebook]) -> dict[str, list[Notebook]]:
    parts: dict[str, list[Notebook]] = {}
    for lesson in lessons:
        number = int(lesson.name.partition("_")[0])
        parts.setdefault(PARTS[max(n for n in PARTS if n <= number)], []).append(lesson)
    return parts


def stage_map(folder: Path, lessons: list[Notebook]) -> None:
    """What index.qmd includes: the quick start's drawing of the model, and the lessons."""
    drawn = [
        cell for cell in lessons[0].cells if re.search(r"^architecture_map\(", cell.source, re.M)
    ]
    if not (drawn and drawn[0].outputs):
        raise ValueError(f"nbs/{lessons[0].name}: needs the saved output of architecture_map()")
    (folder / "map.png").write_bytes(base64.b64decode(drawn[0].outputs[0]["data"]["image/png"]))
    blocks = []
    for part, members in _by_part(lessons).items():
        rows = ["| lesson | about | |", "|---|---|---|"]
        for lesson in members:
            worked = f"solutions/{lesson.name}"
            link = f"[solutions]({worked})" if (folder / worked).exists() else ""
            rows.append(f"| [{lesson.title}]({lesson.name}) | {lesson.description} | {link} |")
        blocks += [f"### {part}", "\n".join(rows)]
    _write(folder / "_lessons.md", *blocks)


def _module_table(modules: list[Notebook], folder: str) -> str:
    """Each module's description and public names, with links for a page in `folder`."""
    rows = ["| module | public names |", "|---|---|"]
    for module in modules:
        page = posixpath.relpath(module.reference, folder)
        names = ", ".join(f"[`{n}`]({page}#api-{n})" for n in public_names(module.exported))
        rows.append(f"| [**{prose(module.module)}**]({page}) | {module.description}<br>{names} |")
    return "\n".join(rows)


def _offered(notebook: Notebook, pages: dict[str, str]) -> str:
    """A sentence that links the names which a module offers but does not define, or ""."""
    here = posixpath.dirname(notebook.reference)
    names = ", ".join(
        f"[`{name}`]({posixpath.relpath(pages[module], here)}#api-{name})"
        for name, module in reexported(notebook.exported).items()
    )
    return names and f"These can be imported from `bms_course.{notebook.module}` too: {names}."


def stage_reference(folder: Path, notebooks: list[Notebook], checks: list[Notebook]) -> list[Any]:
    """A page for each module, one for the exercises' checks, and their index. Gives the menu."""
    modules = sorted((n for n in notebooks if n.module), key=lambda n: n.module)
    pages = {n.module: n.reference for n in modules}
    top = [n for n in modules if "." not in n.module and not n.is_package]
    packages = {
        package: [n for n in modules if n.module.startswith(f"{package.module}.")]
        for package in modules
        if package.is_package
    }
    for notebook in modules:
        lent = [c for n in notebooks for c in n.cells if destination(c) == notebook.module]
        if lent:
            notebook.exported = "\n".join(cell.source for cell in lent)
            notebook.cells = [cell for cell in notebook.cells if not is_exported(cell)]
            notebook.cells.append(mk_cell(describe(notebook.exported), "markdown"))
        if notebook.is_package:
            table = _module_table(packages[notebook], posixpath.dirname(notebook.name))
            contents = f"{_offered(notebook, pages)}\n\n## Modules\n\n{table}"
            notebook.cells.append(mk_cell(contents, "markdown"))
        if notebook.reference == notebook.name:
            notebook.write_module(folder)
        else:
            _write(
                folder / notebook.reference,
                front_matter(f"bms_course.{notebook.module}", notebook.description),
                f"The lesson [{notebook.title}](../{notebook.name}) builds and explains this code.",
                _offered(notebook, pages),
                describe(notebook.exported),
            )

    def entries(members: list[Notebook]) -> list[dict[str, str]]:
        return [{"text": prose(n.module.split(".")[-1]), "href": n.reference} for n in members]

    blocks = ["## Top level", _module_table(top, "api")]
    menu: list[Any] = [{"section": "Top level", "contents": entries(top)}]
    for package, members in packages.items():
        link = f"[**{package.module}**]({package.reference.removeprefix('api/')})"
        blocks += [f"## {package.module}", f"{link}: {package.description}"]
        blocks.append(_module_table(members, "api"))
        menu.append(
            {"section": package.module, "href": package.reference, "contents": entries(members)}
        )
    about = "What `check` runs for each exercise. Their source gives answers away, so is left out."
    sections = (
        f"## `{check.module}`\n\n{describe(check.exported, 3, check.module.replace('.', '-'))}"
        for check in checks
    )
    _write(folder / "api/checks.qmd", front_matter("bms_course.checks", about), *sections)
    _write(folder / "api/_modules.md", *blocks, "## checks", f"[**checks**](checks.qmd): {about}")
    return [*menu, {"text": "checks", "href": "api/checks.qmd"}]


def stage_docs(folder: Path, root: Path) -> list[str]:
    """The pages of docs/, and one made from the command line's own help. Gives the menu."""
    for path in (root / "docs").glob("*.md"):
        title, about, text = split_title(relink(path.read_text(encoding="utf-8"), path, root), path)
        _write(folder / "docs" / path.name, front_matter(title, about), text)
    command = [sys.executable, "-m", "typer", "bms_course.commands", "utils", "docs"]
    command.append("--name=bms-course")
    done = subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE, encoding="utf-8")
    options = split_title(done.stdout, root / "bms_course/commands")[2]
    options = options[options.index("## ") :]  # what comes before is a list of cut-off summaries
    _write(folder / "commands.qmd", front_matter("Commands and options"), options)
    names = dict.fromkeys(
        [*FIRST_DOCS, *sorted(path.name for path in (root / "docs").glob("*.md"))]
    )
    first, *others = (f"docs/{name}" for name in names)
    return [first, "commands.qmd", *others]


def stage(folder: Path, root: Path = ROOT) -> None:
    """Make the Quarto project in `folder`, from the checkout `root`."""
    nbs = root / "nbs"
    unwanted = shutil.ignore_patterns(".*", "*.ipynb", "runs", "checks", "__pycache__")
    shutil.copytree(nbs, folder, ignore=unwanted, dirs_exist_ok=True)
    shutil.copytree(root / "docs", folder / "docs", ignore=unwanted)
    for path in nbs.rglob("*.qmd"):
        _write(folder / path.relative_to(nbs), relink(path.read_text(encoding="utf-8"), path, root))
    lessons, solutions, api = (
        [Notebook(path, root) for path in sorted(nbs.glob(pattern)) if is_page(path, nbs)]
        for pattern in ("[0-9]*.ipynb", "solutions/*.ipynb", "api/**/*.ipynb")
    )
    checks = [notebook for notebook in api if notebook.name.startswith("api/checks/")]
    modules = [notebook for notebook in api if notebook not in checks]
    pages = {notebook.module: notebook.reference for notebook in lessons + modules}
    for notebook in lessons + solutions:
        notebook.write_lesson(folder, pages)
    stage_map(folder, lessons)
    worked = [{"text": n.title.removeprefix("Solutions: "), "href": n.name} for n in solutions]
    reference = stage_reference(folder, lessons + modules, checks)
    look_up = [
        {"section": "Solutions", "contents": worked},
        "glossary.qmd",
        *stage_docs(folder, root),
        {"section": "API reference", "href": "api/index.qmd", "contents": reference},
    ]
    menu = [
        {"text": "Course map", "href": "index.qmd"},
        *({"section": p, "contents": [n.name for n in ns]} for p, ns in _by_part(lessons).items()),
        {"section": "Look up", "contents": look_up},
    ]
    _write(folder / "sidebar.yml", yaml.safe_dump({"website": {"sidebar": {"contents": menu}}}))


def render(folder: Path, words: list[str]) -> list[str]:
    """Run Quarto on the pages whose path has one of `words`, or on all. Gives its warnings."""
    if not (quarto := shutil.which("quarto")):
        raise ValueError("Quarto is not on PATH; `python3 run site` gets it or says how to")
    names = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("[!_]*.*")))
    pages = [n for n in names if n.endswith(("md", ".ipynb")) and any(w in n for w in words)]
    if words and not pages:
        raise ValueError(f"no page has {' or '.join(words)} in its path")
    command, log = [quarto, "render", *pages, "--no-execute"], []
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stderr or ():
            log.append(strip_colours(line).rstrip())
            if re.match(r"\s*\[ *\d+/\d+\]", log[-1]):
                print(log[-1].strip(), file=sys.stderr)
    if process.returncode:
        raise ValueError("\n".join(["Quarto failed:", *log[-30:]]))
    return list(dict.fromkeys(line for line in log if "WARN" in line))  # such as a bad equation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="*", help="build only the pages with this in their path")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "_docs", metavar="FOLDER")
    args = parser.parse_args()
    site = args.output
    try:
        if site.exists() and any(site.iterdir()) and not (site / "site_libs").is_dir():
            raise ValueError(f"{site}: holds something other than a site, so will not be replaced")
        with tempfile.TemporaryDirectory() as name:
            stage(Path(name))
            faults = render(Path(name), args.word)
            built = Path(name) / "_docs"
            if site.exists() and not args.word:
                shutil.rmtree(site)
            elif (site / "search.json").exists():  # a few pages must not replace the whole index
                (built / "search.json").unlink()
                if not any(word in "index.qmd" for word in args.word):
                    (built / "index.html").unlink(missing_ok=True)  # only a redirect
            shutil.copytree(built, site, dirs_exist_ok=True)
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    if faults := faults + ([] if args.word else broken_links(site)):
        sys.exit("\n".join([*faults, f"error: the site has {len(faults)} fault(s)"]))
    print("Links were not checked." if args.word else "No link, anchor or image is broken.")
    print(f"To read it: python3 -m http.server --bind localhost --directory {site}")


if __name__ == "__main__":
    main()
