import json
from dataclasses import replace

import pytest
import tensorflow as tf

from bms_course.experiments import (
    EXPERIMENTS,
    load_experiment,
    run_experiment,
)
from bms_course.files import InputError
from bms_course.inchi import Tokenizer, skeleton
from bms_course.smiles import SMILES_TOKENS

pytestmark = pytest.mark.slow


@pytest.fixture
def runs_asked(monkeypatch):
    """Stands in for training. Lists the calls, and stops the second as Ctrl-C would."""
    calls = []

    def run(variant, train, test, minutes):
        calls.append((variant, train, test))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return {"call": len(calls)}

    monkeypatch.setattr("bms_course.experiments.results.run_variant", run)
    return calls


@pytest.mark.filterwarnings("ignore:Even though")  # that tf.data stays compiled
def test_a_toy_run_fills_the_file(tmp_path, monkeypatch, request):
    tf.config.run_functions_eagerly(True)  # compiling would cost more than all the rest
    request.addfinalizer(lambda: tf.config.run_functions_eagerly(False))
    reader = EXPERIMENTS["reader"]
    variant = reader.variants["pointer"]
    sizes = {"width": 16, "heads": 1, "hidden": 16, "vit_blocks": 0, "decoder_layers": 1}
    toy = replace(variant, config=replace(variant.config, filters=0, max_tokens=4, **sizes))
    monkeypatch.setitem(EXPERIMENTS, "reader", replace(reader, variants={"toy": toy}))
    run_experiment("reader", tmp_path / "out.json", minutes=0.01)
    results = load_experiment(tmp_path / "out.json")
    run = results["runs"]["toy"]
    assert run["curve"][-1]["seconds"] >= 0.6
    assert run["pictures_seen"] == 32 * run["curve"][-1]["steps"]
    assert run["answers"].keys() == {"free", "grammar", "guided", "beams"}
    assert {len(texts) for texts in run["answers"].values()} == {len(results["inchi"])}
    assert len(run["forced"][0]) == len(Tokenizer(SMILES_TOKENS).split(results["smiles"][0])) + 1


def test_a_stopped_experiment_keeps_its_finished_runs(tmp_path, runs_asked):
    path = tmp_path / "out.json"
    with pytest.raises(KeyboardInterrupt):
        run_experiment("targets", path, 0.01)
    run_experiment("targets", path, 0.01)
    run_experiment("targets", path, 0.01)
    runs = load_experiment(path)["runs"]
    assert list(runs) == list(EXPERIMENTS["targets"].variants)
    assert [run["call"] for run in runs.values()] == [1, 3, 4]
    assert runs_asked[0][1:] == runs_asked[3][1:]
    train, test = ({skeleton(row[2].inchi) for row in rows} for rows in runs_asked[0][1:])
    assert test and train.isdisjoint(test)
    for name, minutes in (("reader", 0.01), ("targets", 0.02)):
        with pytest.raises(InputError, match="holds the experiment"):
            run_experiment(name, path, minutes)


def test_bad_input_is_refused_before_any_work(tmp_path, runs_asked):
    path = tmp_path / "out.json"
    with pytest.raises(InputError, match="choose from targets, reader"):
        run_experiment("nothing", path)
    for minutes in (0, -1, float("nan"), float("inf")):
        with pytest.raises(InputError, match="above 0"):
            run_experiment("targets", path, minutes)
    with pytest.raises(InputError, match="folder"):
        run_experiment("targets", tmp_path)
    later = json.dumps({"format": "bms_course.experiment", "version": 99})
    for text, words in (("my notes", "damaged"), ("{}", "not a bms_course"), (later, "upgrade")):
        path.write_text(text)
        with pytest.raises(InputError, match=words):
            run_experiment("targets", path)
        assert path.read_text() == text
    assert not runs_asked


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_shipped_results_are_whole_and_had_equal_time(name):
    results, experiment = load_experiment(name), EXPERIMENTS[name]
    assert list(results["runs"]) == list(experiment.variants)
    assert len({skeleton(inchi) for inchi in results["inchi"]}) == len(results["inchi"])
    for run in results["runs"].values():
        assert run["curve"][-1]["seconds"] == pytest.approx(60 * experiment.minutes, rel=0.02)
