"""Files as they really are: saved again, packed, damaged, too large, or no transcript at all."""

import gzip
import json
import subprocess
import sys

import pytest
import zstandard

from memcurator.errors import Cancelled, MemcuratorError
from memcurator.transcripts import (
    FORMATS,
    SeveralSessions,
    builder,
    packing,
    read,
    read_all,
    read_bytes,
    source,
)
from tests.transcripts.samples import (
    ASK,
    DONE,
    GEMINI_HEADER,
    RECORDS,
    REPLY,
    RULE,
    SAID,
    SAMPLES,
    calls,
    chatgpt,
    claude,
    human,
    jsonl,
    parse,
    said,
    zipped,
)

CLAUDE = SAMPLES["claude-code"]


SAVED = {
    "byte-order mark": lambda data: data.decode().encode("utf-8-sig"),
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "UTF-16 with no mark": lambda data: data.decode().encode("utf-16-be"),
    "Windows-1252": lambda data: data.decode().encode("cp1252"),
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "blank lines": lambda data: b"\n\n" + data + b"\n \n",
    "no last newline": lambda data: data.rstrip(b"\n"),
    "gzip": gzip.compress,
    "zstd in two frames": lambda data: (
        zstandard.compress(data[:50]) + zstandard.compress(data[50:])
    ),
    "zip": lambda data: zipped({"a.png": b"\x89PNG\0\0\0\1", "chat": data}),
}
REWRITTEN = {
    "array": json.dumps,
    "indented array": lambda records: json.dumps(records, indent=2, sort_keys=True),
    "indented records": lambda records: "\n".join(json.dumps(r, indent="\t") for r in records),
    "one line": lambda records: "".join(map(json.dumps, records)),
    "double spaced": lambda records: "\n\n".join(map(json.dumps, records)),
}


def test_every_format_with_prompts_has_a_sample():
    assert {known.name for known in FORMATS} == {*SAMPLES, "codex-exec"}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_format_is_known_by_its_content_however_it_was_saved(name):
    clean = read_bytes(SAMPLES[name])
    assert (clean.session.format, said(clean), clean.warnings) == (name, SAID, ())
    for way, save in SAVED.items():
        assert read_bytes(save(SAMPLES[name])) == clean, way
    for way, rewrite in REWRITTEN.items() if name in RECORDS else ():
        assert read_bytes(rewrite(RECORDS[name]).encode()) == clean, way


@pytest.mark.parametrize("name", SAMPLES)
def test_records_may_straddle_the_chunks_that_are_read(name, monkeypatch):
    clean = read_bytes(SAMPLES[name])
    monkeypatch.setattr(source, "CHUNK_BYTES", 61)
    assert read_bytes(SAMPLES[name]) == clean
    if name in RECORDS:
        assert read_bytes(REWRITTEN["indented array"](RECORDS[name]).encode()) == clean


@pytest.mark.parametrize("name", [name for name in RECORDS if len(RECORDS[name]) > 2])
def test_ids_and_anchors_hold_as_a_file_grows(name):
    earlier, later = parse(*RECORDS[name][:-1]), parse(*RECORDS[name])
    assert earlier.session.id == later.session.id
    assert earlier.turns == later.turns[: len(earlier.turns)]


@pytest.mark.parametrize(
    ("damage", "warnings"),
    [
        (lambda a, b, c, d: a + b.rstrip() + c + d, ()),
        (lambda a, b, c, d: a + b + b"\0\0\0" + c + d, ()),
        (lambda a, b, c, d: a + b + c + d + a[:70], ("skipped line 5: half-written",)),
        (lambda a, b, c, d: a + b + b"oops\n" + c + d, ("skipped line 3: not valid JSON",)),
        (lambda a, b, c, d: a + b + a[:70] + c + d, ("skipped line 3: not valid JSON",)),
        (lambda a, b, c, d: d[30:] + a + b + c + d, ("skipped line 1: not valid JSON",)),
        (
            lambda a, b, c, d: b"My log\n" + a + b + c + d + b"3\n",
            ("skipped 2 lines (1, 6): not valid JSON",),
        ),
        (
            lambda a, b, c, d: a + b + b'{"a":' * 99_999 + b"\n" + c + d,
            ("skipped line 3: nested too deeply",),
        ),
    ],
)
def test_damage_costs_only_its_line(damage, warnings):
    transcript = read_bytes(damage(*CLAUDE.splitlines(keepends=True)))
    assert (said(transcript), transcript.warnings) == (SAID, warnings)


def test_a_damaged_item_of_an_array_costs_only_itself():
    data = json.dumps(RECORDS["messages"], indent=2).replace(f'"{REPLY}"', "oops")
    transcript = read_bytes(data.encode())
    assert said(transcript) == [SAID[0], *SAID[2:]]
    assert transcript.warnings == ("skipped line 8: not valid JSON",)


def test_the_start_of_a_cut_document_is_kept():
    data = jsonl(GEMINI_HEADER | {"messages": RECORDS["gemini-cli"][1:]})
    transcript = read_bytes(data[: data.index(DONE.encode())])
    assert said(transcript) == SAID[:3]
    assert "cut short" in transcript.warnings[0]


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_a_cut_packed_file_warns(pack):
    transcript = read_bytes(pack(CLAUDE) + pack(CLAUDE)[:20])
    assert said(transcript) == SAID
    assert "the compressed data is damaged or cut short" in transcript.warnings


def test_mostly_unknown_records_warn():
    (warning,) = parse(*RECORDS["claude-code"], *[{"type": "utterance"}] * 9).warnings
    assert warning.startswith("9 records of unknown kinds (utterance)")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (bytes(range(256)) * 9, "is a binary file"),
        (b"Just some notes.\n", "not in a recognised"),
        (b'{"name": "shop"}', "not in a recognised"),
        (b'{"type": "us', "damaged or cut short"),
        (b'{"a":' * 99_999, "nested too deeply"),
        (b"\x1f\x8b broken", "compressed data is damaged"),
        (b"PK\x03\x04 broken", "damaged zip"),
        (zipped({"notes.txt": "Hello"}), "holds no conversation"),
        (SAMPLES["aider"] + b"\n" * 1_100_000, "nearly empty lines"),
        (CLAUDE + b"\n" * 20_000, "no record in the 10,000 lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_in_one_line(data, cause):
    with pytest.raises(MemcuratorError, match=rf"\Astdin .*{cause}.*\Z"):
        read_bytes(data)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(MemcuratorError, match="does not exist"):
        read(tmp_path / "gone.jsonl")
    with pytest.raises(MemcuratorError, match="is a folder"):
        read(tmp_path)


def test_a_line_past_the_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(source, "MAX_RECORD_BYTES", 1 << 20)
    long_line = jsonl(claude("user", "long", None, "x" * 2_000_000))
    transcript = read_bytes(CLAUDE + long_line + jsonl(claude("user", "last", "u3", "End.")))
    assert human(transcript) == [ASK, RULE, "End."]
    assert transcript.warnings == ("skipped line 5: over the limit of 1 MB",)
    with pytest.raises(MemcuratorError, match="over the limit of 1 MB"):
        read_bytes(b"[" + long_line + b"]")


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress, SAVED["zip"]])
def test_unpacking_stops_at_the_limit(pack, monkeypatch):
    monkeypatch.setattr(packing, "ALWAYS_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(MemcuratorError, match="unpacks to more than"):
        read_bytes(pack(CLAUDE + b" " * 4_000_000))


def test_a_very_long_session_keeps_its_messages_and_says_what_it_cut(monkeypatch):
    monkeypatch.setattr(builder, "ASIDE_BUDGET_CHARS", 1000)
    transcript = parse(*[{"role": "tool", "content": "word " * 80}] * 5, *RECORDS["messages"])
    assert [len(shown) > 300 for shown, _ in calls(transcript)] == [True] * 3 + [False] * 2
    assert said(transcript) == SAID
    assert "cut short" in transcript.warnings[0]


def test_an_export_of_many_conversations(tmp_path):
    path = tmp_path / "export.zip"
    first, second = json.dumps([chatgpt("ab"), chatgpt("abc")]), json.dumps([chatgpt("xyz")])
    path.write_bytes(zipped({"conversations-000.json": first, "conversations-001.json": second}))
    assert [(t.session.id, t.session.path) for t in read_all(path)] == [
        (key, str(path)) for key in ("ab", "abc", "xyz")
    ]
    assert [read(path, start).session.id for start in ("ab", "x")] == ["ab", "xyz"]
    with pytest.raises(SeveralSessions, match=r"--session-id: ab, abc, xyz$"):
        read(path)
    with pytest.raises(MemcuratorError, match="no session whose id starts with q"):
        read(path, "q")


def test_progress_rises_to_the_total_and_can_cancel(tmp_path):
    def cancel(done, total):
        raise Cancelled

    path, reports = tmp_path / "long.jsonl", []
    path.write_bytes(CLAUDE + jsonl({"type": "progress", "data": "x" * 9000}) * 100)
    read(path, progress=lambda *report: reports.append(report))
    assert reports == sorted(reports)
    assert len(set(reports)) > 2
    assert reports[-1] == (path.stat().st_size,) * 2
    with pytest.raises(Cancelled):
        read(path, progress=cancel)


def test_only_the_reader_that_is_needed_loads():
    script = (
        "import sys, memcurator.transcripts as transcripts;"
        " transcripts.read_bytes(sys.stdin.buffer.read()); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], input=CLAUDE, capture_output=True, check=True
    )
    unwanted = {
        "sqlite3",
        "zstandard",
        "gzip",
        "memcurator.transcripts.archives",
        "memcurator.transcripts.formats.codex",
    }
    assert unwanted.isdisjoint(loaded.stdout.decode().split())
