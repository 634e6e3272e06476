import os
from pathlib import Path

import pytest

from memcurator import files
from memcurator.errors import Blocked, MemcuratorError

posix = pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and links")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_read_however_it_was_saved(encoding):
    assert files.decode("Größe\r\nzwei\rdrei".encode(encoding), "x") == "Größe\nzwei\ndrei"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "- 提交之前先运行全部测试，不要跳过检查\n"),
        ("big5", "- 提交之前先執行全部測試，不要跳過檢查\n"),
        ("shift_jis", "- コミットの前に必ずテストを実行する\n"),
        ("cp1251", "- Перед коммитом запускайте все тесты\n"),
        ("iso8859-2", "- Zawsze używaj pnpm, śledź błędy\n"),
        ("cp1252", "- Don’t use “latest” as a tag\n"),
        ("utf-8", "BM25 ranks the results, shown in \x1b[1mbold\n"),
    ],
)
def test_a_file_in_a_code_page_is_not_misread(encoding, text):
    assert files.decode(text.encode(encoding), "x") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_that_was_cut_within_a_character_loses_only_that(encoding):
    assert files.decode("The size: 大きさ".encode(encoding)[:-1], "x") == "The size: 大き\ufffd"


@pytest.mark.parametrize("text", ["- Sign tags — always\n", "- Größe prüfen\n", "- 不要提交\n"])
def test_a_stray_byte_costs_utf_8_only_that_character(text):
    data = text.encode() + b"- Don\x92t squash\n"
    assert files.decode(data, "x") == f"{text}- Don\ufffdt squash\n"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["Ship it 🙂 now\n", "\x1b[1m→ ok\n", "- Никогда не округляй.\n"])
def test_wide_text_is_known_whatever_it_says(encoding, text):
    for start in range(len(text)):
        long = text[start:] + text * 99
        assert files.decode(long.encode(encoding), "x") == long


def test_what_cannot_be_read_is_named(tmp_path):
    (tmp_path / "image").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    for name, reason in (("image", "binary"), ("absent", "cannot read"), ("", "cannot read")):
        with pytest.raises(MemcuratorError, match=reason):
            files.read_text(tmp_path / name)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "file"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(Blocked, match="No space left"), files.locked(path):
        files.write_atomically(path, b"new")
    assert (path.read_text(), list(tmp_path.glob("*.tmp"))) == ("old", [])


def test_a_file_that_is_briefly_in_use_is_waited_for(tmp_path, monkeypatch):
    real, refusals = Path.replace, [PermissionError()]

    def replace(path, target):
        if refusals:
            raise refusals.pop()
        return real(path, target)

    monkeypatch.setattr(files, "REPLACE_RETRIES", 2)
    monkeypatch.setattr(Path, "replace", replace)
    files.write_atomically(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_text() == "new"


@posix
def test_our_files_and_folders_are_private(tmp_path):
    path = tmp_path / "a" / "b" / "file"
    files.write_atomically(path, b"x")
    assert [p.stat().st_mode & 0o777 for p in (path, *path.parents[:2])] == [0o600, 0o700, 0o700]


def test_a_lock_that_is_never_released_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LOCK_WAIT_SECONDS", 0.02)
    path = tmp_path / "file"
    with files.locked(path), pytest.raises(Blocked, match="has held"), files.locked(path):
        pass
