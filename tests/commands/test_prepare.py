import json


def test_bad_pictures_cost_only_their_own_records(cli, folder, rows):
    (folder / "images" / f"{rows[0][0]}.png").write_bytes(rows[0][1][:200])
    (folder / "images" / "stranger.png").write_bytes(rows[1][1])
    outcome = cli("prepare", folder / "images", folder / "labels.csv", "-o", folder / "records")
    assert outcome.status == 1
    assert f"{rows[0][0]}.png: cannot be read" in outcome.err
    assert "stranger.png: has no label" in outcome.err
    assert sum(json.loads((folder / "records/records.json").read_text())["counts"].values()) == 11
