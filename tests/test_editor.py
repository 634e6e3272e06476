import pytest

from memcurator.editor import command_words, edit_text
from memcurator.errors import MemcuratorError

NOTEPAD = r"C:\Program Files\Notepad++\notepad++.exe"


@pytest.mark.parametrize(
    ("editor", "windows", "words"),
    [
        (f'"{NOTEPAD}" -multiInst', True, [NOTEPAD, "-multiInst"]),
        (r"C:\Users\O'Neil\ed.exe --wait", True, [r"C:\Users\O'Neil\ed.exe", "--wait"]),
        ('ed --dir="a b"', True, ["ed", "--dir=a b"]),
        (r"/opt/my\ ed -c 'set tw=0 #'", False, ["/opt/my ed", "-c", "set tw=0 #"]),
    ],
)
def test_an_editor_is_split_as_its_system_would(editor, windows, words):
    assert command_words(editor, windows=windows) == words


def test_a_path_with_a_space_needs_no_quotes(tmp_path):
    (editor := tmp_path / "my editor").touch()
    assert command_words(str(editor)) == [str(editor)]


@pytest.mark.parametrize(
    ("editor", "cause"),
    [(" ", "Set .EDITOR"), ("absent", "could not be started"), ('"open', "could not be started")],
)
def test_an_editor_that_cannot_run_is_named(monkeypatch, editor, cause):
    monkeypatch.setenv("EDITOR", editor)
    with pytest.raises(MemcuratorError, match=cause):
        edit_text("One")
