import pytest

from memcurator.config import load_settings, save_setting
from memcurator.errors import MemcuratorError


def write(home, text, encoding="utf-8"):
    home.config.mkdir(exist_ok=True)
    home.settings_file.write_text(text, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_flag_beats_a_variable_which_beats_the_file(home, monkeypatch, encoding):
    write(home, 'llm = "openai"\nmin_messages = 9\ntheme = "light"\n', encoding)
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    monkeypatch.setenv("MEMCURATOR_MIN_MESSAGES", "5")
    monkeypatch.setenv("MEMCURATOR_FOLDERS", '["a b"]')
    settings = load_settings(home, llm="none", theme=None)
    assert (settings.llm, settings.min_messages, settings.theme) == ("none", 5, "light")
    assert settings.folders == ("a b",)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("min_mesages = 1", "did you mean min_messages"),
        ("min_messages = -1", "bad value for min_messages"),
        ("llm = ", "not valid TOML"),
        ('agent_model = "a & b"', "bad value for agent_model"),
        pytest.param("folders = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="nested"),
        pytest.param("min_messages = " + "9" * 5000, "not valid TOML", id="long number"),
        pytest.param("llm_timeout = " + "9" * 400, "bad value for llm_timeout", id="huge number"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(home, text, complaint):
    write(home, text)
    with pytest.raises(MemcuratorError, match=f"config.toml.*{complaint}"):
        load_settings(home)


def test_saving_keeps_comments_and_tables(home):
    write(home, '# Mine.\n[keys]\napprove = "Y"\n')
    save_setting(home, "theme", "light")
    settings = load_settings(home)
    assert (settings.theme, settings.keys) == ("light", {"approve": "Y"})
    assert "# Mine." in home.settings_file.read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [("FOLDERS", "[" * 20_000), ("FOLDERS", '["\udcff"]'), ("MIN_MESSAGES", "\udcff")],
    ids=["nested", "list not UTF-8", "number not UTF-8"],
)
def test_an_unreadable_variable_is_named(home, monkeypatch, name, text):
    monkeypatch.setenv(f"MEMCURATOR_{name}", text)
    with pytest.raises(MemcuratorError, match=f"MEMCURATOR_{name}"):
        load_settings(home)


def test_a_folder_in_the_files_place_is_named(home):
    home.settings_file.mkdir(parents=True)
    with pytest.raises(MemcuratorError, match=r"cannot read .*config\.toml"):
        load_settings(home)
