import pytest

from memcurator.health.transient import why_transient
from memcurator.model.changes import Confirm


@pytest.mark.parametrize(
    "text",
    [
        "PR #412 is still open",
        "PR 88 (webhook retries) is awaiting review",
        "Opened #19 for the cache work",
        "The release is blocked on issue #7",
        "Currently on branch `feat/search`",
        "feature/login is ready to merge",
        "The index change is not merged yet",
        "TODO: move the last two handlers",
        "Parser done. Next step is the printer",
        "We are migrating the billing tables",
        "Phase 2 complete",
        "14 of 20 endpoints migrated",
        "Three tests are still failing",
        "All 212 tests pass",
        "The auth refactor is in progress",
        "Waiting for review on the caching PR",
        "Branch `search-ui` is ready for review",
        "The lint job is off until Friday",
        "Finish the importer later today",
    ],
)
def test_the_state_of_some_work_is_transient(text):
    assert why_transient(text)


@pytest.mark.parametrize(
    "text",
    [
        "Squash each PR before it is merged",
        "When PR #1 is merged, the bot tags a release",
        "Retries were capped in PR #412 because the provider bans bursts",
        "Name branches like feat/search or fix/login",
        "Never leave a TODO: without an owner",
        "If step 2 is done twice, rows are duplicated",
        'Do not write "PR #3 is open" in the changelog',
        "The provider currently allows 10 requests a second",
        "Writes are refused while a backup is in progress",
        "We migrated to Postgres for its row locks",
        "We are writing new services in Go because it deploys as one file",
        "Adding a column locks the table",
        "Progress bars go to stderr",
        "Use today's date in UTC for file names",
        "Tokens that expired yesterday are purged by the nightly job",
        "The current branch is read from HEAD",
        "Working on main directly is forbidden",
        "Rows that are not yet committed are invisible to the replica",
        "A job that is still in progress holds its lock",
        "Migrations run 3/4 of the way through a deploy",
    ],
)
def test_a_lasting_rule_is_not(text):
    assert why_transient(text) == ""


def test_it_is_pruned_or_confirmed(shop):
    kept, pruned = shop.add("Phase 2 complete"), shop.add("PR #412 is still open")
    shop.apply(Confirm(kept))
    assert shop.mend("transient").ids == (pruned,)
    assert shop.entry(pruned).pruned


def test_a_preference_is_flagged_with_no_fix(shop):
    shop.add("Answer briefly for today", "preference")
    assert [finding.fix for finding in shop.findings("transient")] == [()]
