"""`memcurator verify`."""

from collections import Counter

import click

from memcurator.cli.common import command, open_curator, print_json, remark, say
from memcurator.cli.models import run_task
from memcurator.cli.options import dry_run_option, llm_option
from memcurator.config import Provider
from memcurator.health.verify.task import Result
from memcurator.text import count


@command
@click.argument("places", nargs=-1, metavar="[PLACE]...")
@llm_option
@dry_run_option
def verify(places: tuple[str, ...], llm: Provider | None, dry_run: bool, as_json: bool) -> None:
    """Have a model hold entries and rule files against today's code. No rule changes.

    It sends excerpts of tracked files, so it needs --llm. A PLACE is an entry's id or FILE:LINE. A
    rule is asked about again only when it or its evidence has changed.

    $ memcurator verify --llm claude-code
    """
    curator = open_curator(llm=llm)
    task = curator.health().verifying(places)

    def show(_: object) -> None:
        results = task.results
        shown = [each for each in results if places or each.verdict == "outdated"]
        if as_json:
            print_json({"verdicts": results})
        elif shown:
            say("\n\n".join(map(_described, shown)))
        verdicts = {each.text: each.verdict for each in results}  # what is said twice is one rule
        tally = Counter(verdicts.values())
        found = (
            f"{tally['outdated']:,} outdated, {tally['holds']:,} true, {tally['unknown']:,} unknown"
        )
        review = " To decide on them, run `memcurator`." if tally["outdated"] else ""
        remark(f"{count(len(verdicts), 'rule')}: {found}; none was changed.{review}")

    run_task(curator, task, llm, dry_run, as_json, field="verdicts", show=show)


def _described(result: Result) -> str:
    lines = [f"{result.verdict}: {result.reason}", f"{result.place}  {result.text}"]
    if result.quote:
        lines.append(f"{result.path}:{result.line}  {' '.join(result.quote.split())}")
    if result.code_may_be_wrong:
        lines.append("The rule may be right, and the code what needs to change.")
    if result.wording:
        lines.append(f"-> {result.wording}")
    return "\n  ".join(lines)
