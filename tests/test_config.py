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
