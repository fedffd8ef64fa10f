import subprocess
import sys

import pytest
from click.testing import CliRunner

from ray_wsd.cli.main import main
from ray_wsd.cli.terminal import table
from ray_wsd.corpora.sources import SOURCES


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, ["tag", *arguments], stdin, catch_exceptions=False)


def test_without_wordnet_a_sense_is_shown_by_its_synonyms(tmp_path, monkeypatch):
    for name in ("HOME", "NLTK_DATA", "RAY_WSD_DATA"):
        monkeypatch.setenv(name, str(tmp_path))
    if SOURCES["wordnet"].location():
        pytest.skip("WordNet is installed for the whole system")
    result = run("The giraffes.")
    _, row = result.stdout.splitlines()
    assert row.split()[:4] == ["giraffes", "giraffe", "NOUN", "giraffe%1:05:00::"]
    assert "camelopard" in row
    assert "ray-wsd download wordnet" in result.stderr


def test_with_wordnet_a_sense_is_shown_by_its_definition():
    if not SOURCES["wordnet"].location():
        pytest.skip("needs `ray-wsd download wordnet`")
    assert "tallest living quadruped" in run("The giraffes.").stdout


def test_standard_input_and_unquoted_words_are_the_same_text():
    assert (
        run(stdin="\ufeffI like ice\r\ncream.\r\n").stdout
        == run("I", "like", "ice", "cream.").stdout
    )


def test_text_without_senses_and_text_in_another_encoding():
    assert (run("").exit_code, run("of the").stdout) == (0, "")
    result = run(stdin="café".encode("latin-1"))
    assert result.exit_code == 1
    assert "not UTF-8" in result.stderr


def test_escapes_and_control_characters_stay_inert():
    shown = table(["word"], [["a\x1b]0;title\x07\x9b2J\u202e\rb"]])
    assert shown.splitlines()[1] == r"a\x1b]0;title\x07\x9b2J\u202e\rb"
    output = run("The \x1b]0;x\x07giraffe\x08 ate ice\x1c cream \x9b2J.").stdout
    assert "giraffe" in output
    assert output.replace("\n", "").isprintable()


def test_tagging_imports_none_of_the_slow_libraries():
    program = (
        "import sys; from ray_wsd.cli.main import main;"
        "main(['tag', 'a dog'], standalone_mode=False);"
        "sys.exit(' '.join({'nltk', 'ray', 'torch'} & sys.modules.keys()) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_bundled_names_the_bundled_model_unless_a_folder_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "giraffe%" in run("--model", "bundled", "The giraffes.").stdout
    (tmp_path / "bundled").mkdir()
    assert "not a model folder" in run("--model", "bundled", "The giraffes.").stderr
