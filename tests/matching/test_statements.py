"""A rule, and a line of a file."""

import pytest

from memcurator.matching import states

STATED = """
Use pnpm | - Use pnpm.
Use pnpm | Use `pnpm`, never npm; the lockfile is checked in
Never edit generated files | **Never** edit generated files, and keep commits small
Never edit generated files | Keep commits small. Generated files must not be edited. Ask if unsure.
Never log passwords | Do not log tokens, cookies or passwords
Run the tests before you push | Before pushing, run the linter and the tests
Store timestamps in UTC | Dates: timestamps are stored in UTC (the UI converts them)
Pin base images by digest, because tags move | Pin base images by digest and rebuild them weekly
Sign webhooks. Retry webhooks with backoff. | Retry webhooks with backoff; log it; sign webhooks
Testing: never mock the database | Never mock the database — start a container instead
Never amend merged commits | Forbidden: amending merged commits
Never use yarn | Use pnpm, never yarn
Why: clocks drift, so order is lost | Never sort by time. Why: clocks drift, so order is lost.
Le déploiement est manuel | Le deploiement est manuel. Demandez à l'équipe.
提交前运行测试 | 使用中文回答。提交前必须运行测试。
"""

NOT_STATED = """
Use npm | Use pnpm, never npm
Use pnpm | Use pnpm or yarn
Use pnpm | The pnpm store is cached in CI
Commit the lockfile | Keep commits small. Never commit the lockfile.
Commit the lockfile | Forbidden: committing the lockfile
Commit the lockfile | Common mistakes: committing the lockfile
Never use mocks | Never use mocks in integration tests
Never use mocks | In integration tests, never use mocks
Never use mocks | In integration tests: never use mocks
Never use mocks | When testing payments: never use mocks
Use mocks | Use mocks and stubs in unit tests
Never rename columns | Never rename columns unless asked
Squash fixup commits | Squash fixup commits, but not on release branches
Run tests before committing | Run integration tests before committing
Run migrations before deploying | Back up first. Run migrations after deploying.
Retry webhooks 3 times | Retry webhooks 5 times and log each try
Retry webhooks with backoff and jitter | Retry webhooks with backoff
Use spaces for Go | Use tabs for Go and spaces for YAML
The gateway depends on billing | Billing depends on the gateway. Deploy them together.
Frontend: use strict mode | Backend: use strict mode
Sign the release | Sign commits. The release is built by CI.
No data types | Name columns by meaning, not data types
Scripts use Python | Scripts (Python, shell) need a licence header
`make fmt`: format the sources | Format the sources
Migrations | Migrations are in db/. Migrations.
"""


def is_stated(row):
    rule, line = row.split(" | ")
    return states(line, rule)


@pytest.mark.parametrize("row", STATED.strip().splitlines())
def test_a_line_that_states_the_rule_is_found(row):
    assert is_stated(row)


@pytest.mark.parametrize("row", NOT_STATED.strip().splitlines())
def test_a_line_that_says_less_or_otherwise_is_not(row):
    assert not is_stated(row)


def test_the_rule_is_told_from_its_opposite():
    assert states("Use pnpm, not npm.", "Prefer pnpm over npm")
    assert not states("Use npm, not pnpm", "Prefer pnpm over npm")


@pytest.mark.parametrize("text", ["", "???", "Use it"])
def test_an_empty_rule_is_stated_nowhere(text):
    assert not any(states(line, text) for line in ("", "???", "Use pnpm"))
