import re
from base64 import b64decode

import numpy as np

from bms_course.pictures import find_pictures, to_png
from bms_course.prediction import Result
from bms_course.submission import report


def page_of(tmp_path, pictures, results):
    page = report.Report()
    assert list(page.watch(results, results.values())) == list(results.values())
    page.write(tmp_path / "report.html", pictures)
    return (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_least_confident_come_first_with_their_doubts_marked(tmp_path, molecule):
    names = "sure", "<img src=x onerror=alert(1)>&", "broken"
    for name, content in zip(names, [to_png(molecule.ink)] * 2 + [b"nothing"]):
        (tmp_path / f"{name}.png").write_bytes(content)
    answer = molecule.inchi, "O=C(O)c1ccccc1O"
    results = [
        Result(*answer, 0.9, "", molecule.smiles, molecule.xy),
        Result(*answer, 0.4, "", molecule.smiles, molecule.xy, (0, 3)),
        Result(reason="<b>is empty"),
    ]
    text = page_of(tmp_path, find_pictures([tmp_path]), dict(zip(names, results)))
    assert re.findall("<h2>(.*?) <span>", text) == [
        "broken.png",
        "&lt;img src=x onerror=alert(1)&gt;&amp;.png",
        "sure.png",
    ]
    assert "&lt;b&gt;is empty" in text and not re.search('(src|href)="(?!data:)', text)
    _, _, doubted, sure = text.split("<article>")
    assert (doubted.count("<circle"), sure.count("<circle")) == (2, 0)
    drawn = [b64decode(re.search('xml;base64,([^"]+)', row)[1]) for row in (doubted, sure)]
    assert [svg.count(b"<ellipse") for svg in drawn] == [2, 0]


def test_a_long_report_keeps_the_least_confident_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_ROWS", 2)
    shares = np.random.default_rng(0).permutation(9) / 10
    text = page_of(tmp_path, {}, {f"p{s}": Result("InChI=1S/CH4/h1H4", "C", s) for s in shares})
    assert re.findall("<h2>(.*?) <span>", text) == ["p0.0", "p0.1"] and "first 2 are" in text
