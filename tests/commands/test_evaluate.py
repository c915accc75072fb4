import json

from bms_course.tables import write_table


def test_evaluate_matches_rows_by_id(cli, tmp_path):
    water, methane = "InChI=1S/H2O/h1H2", "InChI=1S/CH4/h1H4"
    write_table(tmp_path / "truth.csv", ("image_id", "InChI"), [("a", water), ("b", methane)])
    write_table(tmp_path / "mine.csv", ("image_id", "InChI"), [("b", ""), ("a", water)])
    outcome = cli("evaluate", tmp_path / "mine.csv", tmp_path / "truth.csv", "--json")
    assert json.loads(outcome.out) == {"levenshtein": len(methane) / 2, "exact": 0.5}
    write_table(tmp_path / "mine.csv", ("image_id", "InChI"), [("a", water)])
    cli("evaluate", tmp_path / "mine.csv", tmp_path / "truth.csv").assert_refused("no row for b")


def test_ids_do_not_depend_on_the_locale(command, tmp_path):
    write_table(table := tmp_path / "t.csv", ("image_id", "InChI"), [("café", "InChI=1S/CH4/h1H4")])
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    outcome = command("evaluate", table, table, "--json", env=ascii_only)
    assert outcome == (0, '{"levenshtein": 0.0, "exact": 1.0}\n', "")
