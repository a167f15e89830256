from dataclasses import fields
from inspect import signature
from pathlib import Path

import silstm
from silstm.cli import options
from silstm.load_options import LoadOptions


def given(model):
    return options.loading(Path(model), None, None, None, None, "cpu")


def test_they_are_the_options_of_load():
    assert {field.name for field in fields(LoadOptions)} == set(signature(silstm.load).parameters)


def test_a_shipped_models_name_passes_through_and_is_not_watched(nlu):
    loading = given("builtin").absolute()
    assert (loading.model, loading.paths) == ("builtin", [])
    assert loading.load().intents == nlu.intents


def test_a_folder_wins_over_a_shipped_models_name_even_after_it_is_gone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("builtin").mkdir()
    loading = given("builtin")
    Path("builtin").rmdir()
    assert loading.paths == [loading.absolute().model] == [tmp_path / "builtin"]


def test_paths_become_absolute_and_a_mapping_of_thesauri_stays():
    loading = LoadOptions(thesauri={"song": ["晚风"]}, rules="rules.yaml").absolute()
    assert (loading.thesauri, loading.paths) == ({"song": ["晚风"]}, [Path.cwd() / "rules.yaml"])
