import json


def test_bench_reports_both_rates(cli, folder):
    outcome = cli("bench", folder / "images", folder / "labels.csv", "--preset", "tiny", "--json")
    rates = json.loads(outcome.out)
    assert rates.keys() == {"train", "decode"} and min(rates.values()) > 0
