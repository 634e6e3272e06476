import json

import pytest

from memcurator.curator import Curator
from memcurator.model.changes import Add


@pytest.fixture
def entry_id(repo):
    return Curator(repo).store.apply([Add("See mem:nowhere", "decision")], "api").ids[0]


def test_a_healthy_store_passes_even_a_strict_check(cli):
    result = cli("check", "--strict")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Nothing to fix" in result.stderr
    assert json.loads(cli("check", "--json").stdout) == {"findings": [], "incoming": 0}


def test_a_finding_fails_only_a_strict_check(cli, entry_id):
    result, [finding] = cli("check"), json.loads(cli("check", "--json").stdout)["findings"]
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "broken-ref: mem:nowhere names no topic",
        f"  {entry_id}  decisions/general  See mem:nowhere",
        f"  Fix: keep the name as plain text (or --dismiss {finding['id'][:8]})",
    ]
    assert cli("check", "--strict", "--json").exit_code == 1


def test_a_fix_can_be_piped_to_apply(cli, entry_id):
    [finding] = json.loads(cli("check", "--json").stdout)["findings"]
    assert (finding["kind"], finding["ids"]) == ("broken-ref", [entry_id])
    assert cli("apply", "-", stdin=json.dumps({"changes": finding["fix"]})).exit_code == 0
    assert cli("check", "--strict").exit_code == 0
