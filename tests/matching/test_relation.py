"""One pair of rules a line. Each must come out the same whichever is given first."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.matching import compare
from memcurator.matching.relation import judge

DUPLICATES = """
Use pnpm, not npm | use PNPM, not npm.
Use pnpm, not npm | Use `pnpm` instead of `npm`
Prefer pnpm over npm | Use pnpm rather than npm
Never force-push to a shared branch | Don't force push to shared branches
Never edit the vendored headers | The vendored headers must not be edited
Always run the linter | Never skip the linter
Squash fixups before merging | Before merging, squash fixups
Merge only after the build passes | After the build passes, merge
Read the db password from an env var | Read the database password from an environment variable
Invalidate the cache after each deploy | Invlaidate the cache after each deploy
Close idle conections after a minute | Close idle connections after a minute
Retry three times with jitter | Retry 3 times with jitter
Uploads time out after 30s | Uploads time out after 30 seconds
Never log tokens, cookies or passwords | Never log passwords, tokens or cookies
Use tabs for Go and spaces for YAML | Use spaces for YAML and tabs for Go
Delete stale feature flags | Remove stale feature flags
Keep CI green on the trunk | Keep continuous integration green on the trunk
The e-mail queue is drained by the worker | The email queue is drained by the worker
Store timestamps in UTC | Timestamps are stored in UTC
Never amend merged commits | Forbidden: amending merged commits
Initialise the logger once | Initialize the logger once
Le déploiement est manuel | Le deploiement est manuel
Ｕｓｅ ｔａｂｓ in Makefiles | Use tabs in Makefiles
Pass the ctx to every query | Pass the context to every query
Keep k8s manifests in the deploy folder | Keep Kubernetes manifests in the deploy folder
Pin base images by digest | Pin base images by digest, because tags move
提交前必须运行测试 | 提交前运行测试。
ログは必ずJSON形式で出力する | ログは JSON 形式で出力します。
Nie direkt auf main pushen | Niemals direkt auf `main` pushen
"""

CONFLICTS = """
Pin attrs < 23 | Pin attrs >= 23
Do not write docstrings | Write docstrings
Use pnpm, not npm | Use npm, not pnpm
Use pnpm, not npm | Use npm
Never use npm | Always use npm
Use yarn instead of npm | Use npm for installs, never yarn
Prefer composition over inheritance | Prefer inheritance over composition
Prefer rebasing to merging | Prefer merging to rebasing
We switched from Jest to Vitest | Use Jest, not Vitest
Format with black | Format with ruff; black is deprecated
Commit the lockfile | Do not commit the lockfile
Commit the lockfile | The lockfile should never be committed
Add docstrings to private helpers | Private helpers don't need docstrings
Semicolons are required | Semicolons are forbidden
Enable source maps in production | Disable source maps in production
Run migrations on startup | Avoid running migrations on startup
Never log tokens, cookies or passwords | Log the tokens
Build the image with the cache | Build the image without the cache
Retry webhooks 3 times | Retry webhooks five times
Uploads time out after 30 seconds | Uploads time out after 2 minutes
The dev server listens on port 3000 | The dev server listens on port 8080
Line length is 88 | Maximum line length is 120
Keep functions under 40 lines | Functions must stay under 60 lines
We target Python 3.11 | We target Python 3.13
Fixtures live in tests/data/ | Fixtures live in tests/fixtures/
Secrets go in `.env.local` | Secrets go in `config/secrets.yml`
Run migrations before deploying | Run migrations after deploying
Lint before formatting | Format before linting
Before tagging, bump the version | Bump the version after tagging
Keep merged branches | Delete merged branches
Packages: use pnpm, not npm | Use npm, not pnpm
Amend merged commits | Forbidden: amending merged commits
Pages hold 200 rows | Pages hold 500 rows
Use === instead of == | Use == instead of ===
Node 18 is required | Node 20 is required
Coverage must be at least 80% | Minimum coverage is 95%
Always ask before running migrations | Run migrations without asking
Write new services in Go | Write new services in Rust
Use single quotes | Use double quotes
Indent with tabs | Indent with spaces
Releases are tagged manually | Releases are tagged automatically
Config objects are mutable | Config objects are immutable
Use absolute imports | Use relative imports
Deploy on Tuesdays | Deploy on Thursdays
Use Postgres for the job queue | Use Redis for the job queue
Use pnpm for installs | Use yarn for installs
Use pytest for unit tests | Unit tests use unittest
The site is hosted on Netlify | The site is hosted on Vercel
Write commit messages in English | Write commit messages in German
The default branch is main | The default branch is trunk
Line length: 88 | Line length: 120
The test runner is Jest | The test runner is Vitest
The gateway depends on billing | Billing depends on the gateway
Copy assets from staging to production | Copy assets from production to staging
Use tabs for Go and spaces for YAML | Use spaces for Go and tabs for YAML
使用 pnpm，不要使用 npm | 使用 npm，不要使用 pnpm
提交前运行全部测试 | 提交前不要运行全部测试
请求超时时间为 30 秒 | 请求超时时间为 60 秒
npmではなくpnpmを使う | pnpmではなくnpmを使う
テストではモックを使う | テストではモックを使わない
テストではモックを使用する | テストではモックを使用しない
コミットメッセージは英語で書く | コミットメッセージは日本語で書く
커밋 전에 테스트를 실행하세요 | 커밋 전에 테스트를 실행하지 마세요
Immer direkt auf main pushen | Nie direkt auf main pushen
Usa siempre comillas simples | Nunca uses comillas simples
Utilise pnpm, pas npm | Utilise npm, pas pnpm
"""

COMPATIBLE = """
Retry webhooks with backoff | Retry webhooks 5 times with backoff
Use tabs in Makefiles | Use spaces in YAML
Use tabs, not spaces, in Makefiles | Use spaces, not tabs, in YAML
Use mocks in unit tests | Never use mocks in integration tests
Use Redis for sessions | Use Redis for rate limits
Use Redis for sessions | Use Postgres for invoices
Use pnpm | Use ruff
Never use eval | Never use exec
Never commit secrets | Commit small changes
Never use npm | Publish the widget to npm on each release
Run `make lint` before pushing | Run `make test` before pushing
Unit tests time out after 5 seconds | Browser tests time out after 60 seconds
The billing API allows 100 requests a second | The search API allows 20 requests a second
Retry failed payment webhooks 5 times | Retry failed shipping webhooks 3 times
Step 1: stop the worker | Step 2: drain the worker
Shard 1 is in Frankfurt | Shard 2 is in Dublin
Passwords have at least 12 characters | Passwords have at most 64 characters
Models live in src/models/ | Views live in src/views/
Public functions need docstrings | Private functions need docstrings
Public functions need docstrings | Private functions do not need docstrings
Enable debug logs in staging | Disable debug logs in production
Never deploy without a backup | Deploy after a backup
Don't rename columns unless asked | Rename columns when asked
Never merge before review | Merge after review
Never push to main | Push to a feature branch
Use clear variable names | Use descriptive variable names
Use camelCase for variables | Use PascalCase for classes
Only the scheduler writes to the queue | Handlers never write to the queue
Retry when the call is idempotent | Do not retry when the call is not idempotent
Fixtures live in tests/data/ | Fixtures live in api/tests/data/, are read-only and need a licence
Use tabs for indentation | Use tabs for indentation in Makefiles
Test with `npm test -w shop-web-cart` | Test with `npm test -w shop-web-search`
Merge changes into main | Merge changes from main
Secrets are encrypted | Secrets are rotated
The test fails on Windows | The test fails on macOS
Rule 7 is about caching | Rule 8 is about caching
Run tests before committing | Run integration tests before committing
Push topic branches with `git push --force` | Push topic branches with `git push --force-with-lease`
Explain non-obvious code | Don't explain obvious code
Cache warm-up notes, written 2025-03-04 | Cache warm-up notes, written 2025-03-09
The mirror was refreshed at 10:15 | The mirror was refreshed at 11:40
Index rebuilt: 2025-06-01T08:00:01Z | Index rebuilt: 2025-06-01T08:00:02Z
The freeze starts on March 3 | The freeze starts on March 9
The importer dates from 2021 | The importer dates from 2023
The workaround lives in #412 | The workaround lives in #977
The workaround lives in 3f9a1c7 | The workaround lives in 77b0e2d
Retry the upload on 502 | Retry the upload on 429
The gateway may respond with 400 | The gateway may respond with 500
The linter exits with code 1 | The linter exits with code 2
Suite: 41 passed | Suite: 57 passed
Raised the pool to 20 connections | Raised the pool to 40 connections
Escape the title (see docs/html.md:15) | Escape the title (see docs/html.md:27)
Stack: React | Stack: Vite
Checks before a push: `make lint` | Checks before a push: `make test`
Hooks: ESLint (priority 2) | Hooks: Prettier (priority 1)
Web app: use pnpm, not npm | Legacy app: use npm, not pnpm
Ports — service: search; value: 7700 | Ports — service: mail; value: 8025
Tests: never open a socket | Open a socket for each worker
In tests: never open a socket | Open a socket
When reviewing: do not edit files | Edit files
Stage 1: do not edit files | Edit files
Optional: add a docstring | Add a docstring
No jobs queued: restart the broker | Overview: jobs are queued
Cache options: default: 300 | Cache options: default: 64
Release steps: 1. Tag the commit | Release steps: 2. Tag the image
Add tracing to `billing` | Add tracing to `search`
Public helpers | Private helpers
Use `sass` for themes | Use `sassc` for themes
Prefer `Path` over strings for arguments | Prefer `Sequence` over `list` for arguments
Keep hooks pure, never stateful (in `*.ts`) | Name hooks by their result (in `*.ts`)
Never call `fetch` directly | Call `fetch`
Never read the clock (use `now()` from the context) | Use `now()` from the context
Common mistakes: committing the lockfile | Never commit the lockfile
Should we commit the lockfile? | Never commit the lockfile
Add a changelog line if users would notice | Do not add a changelog line if they would not
Squash fixup commits | Squash fixup commits, but not on release branches
Commit with `git commit --verify` | Commit with `git commit --no-verify` on docs branches
前端使用 React | 后端使用 Django
单元测试超时为 5 秒 | 集成测试超时为 60 秒
変数名には camelCase を使用する | クラス名には PascalCase を使用する
"""


def both_ways(table):
    return pytest.mark.parametrize("line", table.strip().splitlines())


def relations(line):
    a, b = line.split(" | ")
    return {compare(a, b), compare(b, a)}


@both_ways(DUPLICATES)
def test_duplicates(line):
    assert relations(line) == {"duplicate"}


@both_ways(CONFLICTS)
def test_conflicts(line):
    assert relations(line) == {"conflict"}


@both_ways(COMPATIBLE)
def test_rules_that_can_both_hold_are_neither(line):
    assert relations(line) <= {"related", "new"}


def test_a_shared_subject_is_related_and_none_is_new():
    assert compare("Retry webhooks with backoff", "Sign outgoing webhooks and retry") == "related"
    assert compare("Retry webhooks with backoff", "Invoices are numbered by year") == "new"


def test_long_notes_do_not_clash_on_one_clause():
    note = " ".join(f"Shard{number} drains slowly." for number in range(10))
    assert compare(f"Commit the lockfile. {note}", "Never commit the lockfile") != "conflict"


def test_a_stray_vowel_mark_is_no_word():
    assert compare("Tag \u0640 releases", "Tag releases weekly") == "related"


def test_the_reason_names_what_differs():
    assert judge("Retry 3 times", "Retry 5 times") == ("conflict", "one says 3, the other 5")


PIECES = "use not never , ; : ( ) ` . — before unless is in 3 5s a/b.c X y-z - / 不要 ない ❌ İ ² ß"


@given(*[st.one_of(st.text(), st.lists(st.sampled_from(PIECES.split())).map(" ".join))] * 2)
def test_any_two_texts_have_a_relation(a, b):
    assert compare(a, b) in ("duplicate", "conflict", "related", "new")
    assert compare(a, a) == "duplicate"
