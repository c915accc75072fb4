"""The site, as far as it can be tested without Quarto."""

import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tools.api_reference import describe  # noqa: E402
from tools.build_site import change_links, is_page, relink, stage  # noqa: E402
from tools.check_links import broken_links  # noqa: E402

LESSONS = sorted(ROOT.glob("nbs/[0-9]*.ipynb"))


def cells(path, kind):
    return [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == kind]


def markdown(path):
    if path.suffix == ".ipynb":
        return "\n\n".join("".join(cell["source"]) for cell in cells(path, "markdown"))
    return path.read_text(encoding="utf-8")


def anchors(path):
    """The ids that headings get, by GitHub's rule, and those that are written out."""
    text = re.sub(r"```.*?```", "", markdown(path), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
    found = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return found | set(re.findall(r"\{#([\w-]+)", text))


def dead_links(paths):
    dead = []
    for path in paths:
        links = []
        change_links(markdown(path), lambda link, links=links: links.append(link) or link)
        for link in links:
            name, _, anchor = unquote(link).partition("#")
            target = path.parent / name if name else path
            is_text = target.suffix in (".md", ".qmd", ".ipynb")
            if not target.exists() or (anchor and is_text and anchor not in anchors(target)):
                dead.append(f"{path.parent.name}/{path.name}: {link}")
    return dead


@pytest.fixture
def toy(tmp_path):
    site = tmp_path / "site"
    (site / "api").mkdir(parents=True)
    (site / "a map.png").touch()
    (tmp_path / "outside.html").touch()
    (site / "api/index.html").write_text(
        '<h2 id="é">x</h2><a href="../index.html#here">up</a>', "utf-8"
    )
    (site / "index.html").write_text(
        '<p id="here"><a href="#here"></a><a href="api/#%C3%A9"></a><a href="?q=1"></a>'
        '<img src="a%20map.png"><img src="data:,"><a href="https://example.org/x#y"></a></p>'
    )
    return site


def test_a_sound_site_passes_and_an_empty_one_does_not(toy):
    assert broken_links(toy) == []
    assert "has no pages" in broken_links(toy / "nothing")[0]


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<a href="gone.html">', "gone.html is missing"),
        ('<img src="a%20map.png">', "a%20map.png is missing"),
        ('<a href="#here">', "#here has no such anchor"),
        ('<a href="../#there">', "../#there has no such anchor"),
        ('<a href="../../outside.html">', "../../outside.html is outside the site"),
        ('<a href="/index.html">', "/index.html is outside the site"),
        ('<script src="//example.org/x.js"></script>', "//example.org/x.js needs the network"),
        ('<link href="//example.org/x" rel="stylesheet">', "//example.org/x needs the network"),
    ],
)
def test_each_kind_of_fault_is_named(toy, html, fault):
    (toy / "api/page.html").write_text(html)
    assert broken_links(toy) == [f"api/page.html: {fault}"]


def test_a_dead_search_result_fails_the_command(toy):
    (toy / "search.json").write_text('[{"href": "index.html#here"}, {"href": "index.html#no"}]')
    command = [sys.executable, ROOT / "tools/check_links.py", toy]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "search.json: index.html#no has no such anchor\n")


def test_links_are_moved_but_code_and_mathematics_are_not():
    kept = "`[Si](../docs/cli.md)` $[a](../docs/cli.md)$\n```\n[x](../docs/cli.md)\n```\n"
    lesson, page = LESSONS[0], ROOT / "docs/cli.md"
    assert relink(kept + "[`a`](../docs/cli.md#b)", lesson, ROOT) == kept + "[`a`](docs/cli.md#b)"
    assert relink(f"[a](../nbs/{lesson.name})", page, ROOT) == f"[a](../{lesson.name})"
    assert re.fullmatch(
        r"\[a]\(https://github.com/.+/LICENSE\)", relink("[a](../LICENSE)", page, ROOT)
    )


def test_the_reference_shows_signatures_and_docstrings_but_no_bodies():
    text = describe('''
A, B = 1, 2
def _private(): ...
@overload
def read(x: int) -> int: ...
def read(
    x: int = 3,
) -> int:
    """Gives [rows](n) of <pad>, as `a[0]`."""
    return secret
class Box:
    size: int = 1  # in pixels
    @property
    def area(self) -> int:
        # secret
        return secret
''')
    assert "def read(\n    x: int = 3,\n) -> int\n" in text and text.count("def read") == 1
    assert r"Gives \[rows\](n) of \<pad\>, as `a[0]`." in text
    assert "size: int = 1  # in pixels" in text and "@property\ndef area(self) -> int\n" in text
    assert re.findall(r"#api-(\w+)", text) == ["A", "B", "read", "Box"]
    assert "secret" not in text


def test_relative_links_work_in_the_checkout():
    patterns = "*.md", "docs/*.md", "data_samples/*.md", "nbs/**/*.ipynb"
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert dead_links(path for path in paths if is_page(path, ROOT)) == []


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    stage(folder)
    return folder


def test_relative_links_work_on_the_site(staged):
    assert dead_links([*staged.rglob("*.*md"), *staged.rglob("*.ipynb")]) == []


def test_the_sidebar_has_every_page_and_the_lessons_in_order(staged):
    def pages(entry):
        if isinstance(entry, str):
            return [entry]
        own = [entry["href"]] if "href" in entry else []
        return own + [page for inner in entry.get("contents", []) for page in pages(inner)]

    listed = pages(yaml.safe_load(markdown(staged / "sidebar.yml"))["website"]["sidebar"])
    assert listed[1 : len(LESSONS) + 1] == [path.name for path in LESSONS]
    present = [*staged.rglob("[!_]*.*md"), *staged.rglob("*.ipynb")]
    assert sorted(listed) == sorted(path.relative_to(staged).as_posix() for path in present)


def test_lessons_keep_all_their_code_and_outputs(staged):
    def shown(path):
        code = cells(path, "code")
        bare = (re.sub(r"^#\|.*", "", "".join(c["source"]), flags=re.M).strip() for c in code)
        return [(source, len(cell["outputs"])) for source, cell in zip(bare, code) if source]

    for lesson in LESSONS:
        assert shown(staged / lesson.name) == shown(lesson), lesson.name


def test_a_cell_that_is_exported_elsewhere_links_to_that_module(staged):
    code = "".join("".join(cell["source"]) for cell in cells(staged / "03_patches.ipynb", "code"))
    assert "`#| exports grid` to [bms_course.grid](api/00_grid.ipynb)" in code
    assert "{#api-cut_patches" not in markdown(staged / "api/patches.qmd")


def test_the_menu_groups_modules_by_sub_package(staged):
    sidebar = yaml.safe_load(markdown(staged / "sidebar.yml"))["website"]["sidebar"]
    top, *packages, _checks = sidebar["contents"][-1]["contents"][-1]["contents"]
    for folder, group in [("", top), *((group["section"], group) for group in packages)]:
        modules = sorted(path.stem for path in (ROOT / "bms_course" / folder).glob("[!_]*.py"))
        assert [entry["text"].replace("\\", "") for entry in group["contents"]] == modules


def test_every_public_name_is_in_the_reference(staged):
    index = markdown(staged / "api/_modules.md").replace("\\", "")
    package, checks = ROOT / "bms_course", anchors(staged / "api/checks.qmd")
    modules = [*package.glob("**/[!_]*.py"), *package.glob("*/__init__.py")]
    assert modules
    for path in modules:
        module = ".".join(path.relative_to(package).with_suffix("").parts).removesuffix(".__init__")
        if module == "checks":
            continue
        names = ast.literal_eval(re.search(r"__all__ = (\[.*?\])", markdown(path), re.DOTALL)[1])
        if path.parent.name == "checks":
            assert {f"checks-{path.stem}-{name}" for name in names} <= checks
        else:
            page = staged / "api" / re.search(rf"\[\*\*{module}\*\*\]\((.+?)\)", index)[1]
            assert set(names) <= set(re.findall(r"#api-(\w+)", markdown(page))), module


def test_with_no_quarto_and_no_conda_one_line_says_what_to_do(tmp_path):
    (tmp_path / "run").write_bytes((ROOT / "run").read_bytes())
    command, env = [sys.executable, tmp_path / "run", "site"], {**os.environ, "PATH": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "quarto.org" in done.stderr
    assert not (tmp_path / ".venv").exists()
