"""The commands that show projects and tie a folder to one."""

import click

from memcurator.cli.common import (
    command,
    open_curator,
    picked,
    print_each,
    project_folder,
    remark,
    say,
)
from memcurator.cli.options import project_option
from memcurator.git import Checkout
from memcurator.home import Home
from memcurator.project import Project, Registry
from memcurator.sharing.copying import offer_copies
from memcurator.store import Store
from memcurator.text import count


@command
def list_command(as_json: bool) -> None:
    """List the known projects. A star marks this folder's.

    $ memcurator project list --json
    """
    registry = Registry(Home())
    current = registry.find(Checkout(project_folder()))
    projects = [*registry.projects(), *registry.unlisted()]

    def fields(known: Project) -> dict[str, object]:
        return picked(known, "id", "name", "places", "remotes") | {"current": known == current}

    def row(known: Project) -> str:
        where = ", ".join([*known.places, *known.remotes]) or "tied to no folder"
        return f"{'*' if known == current else ' '} {known.id}  {known.name}  {where}"

    print_each(projects, as_json, fields, row, "No projects yet.")


@command
@click.argument("wanted", metavar="[PROJECT]", required=False)
@click.option("--new", is_flag=True, help="Give this folder a new, empty project of its own.")
def link(wanted: str | None, new: bool) -> None:
    """Tie this folder to a project, given by its id, its name or a folder that it was in.

    Use it after moving a checkout that has no remote. No memory is moved or deleted.

    $ memcurator project link shop
    """
    if new == (wanted is not None):
        raise click.UsageError("name a PROJECT from `memcurator project list`, or pass --new")
    home, checkout = Home(), Checkout(project_folder())
    registry = Registry(home)
    earlier = registry.find(checkout)
    linked = registry.link(checkout, wanted)
    say(f"{checkout.root} now belongs to {linked.name} ({linked.id}).")
    if earlier and earlier.id != linked.id and Store(home, earlier.id).own.path.exists():
        remark(f"Its earlier memory is kept: `memcurator project link {earlier.id}` goes back.")


@command
@click.argument("wanted", metavar="PROJECT")
def copy(wanted: str) -> None:
    """Offer another project's entries for review here. That project is not changed.

    $ memcurator project copy shop
    """
    curator = open_curator()
    other = Registry(curator.home).named(wanted, curator.checkout)
    offered = count(offer_copies(other, curator.store), "entry")
    say(f"Offered {offered} of {other.name} for review; run `memcurator` to decide.")


@click.group(commands=[list_command, link, copy])
@project_option
def project() -> None:
    """List the known projects, or tie this folder to one.

    \b
    Example:
      memcurator project list
    """
