import json


def test_link_mends_a_move(cli, repo, tmp_path, monkeypatch):
    cli("add", "Prices are cents", "--category", "invariant")
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(repo.rename(tmp_path / "store"))
    lost = cli("list")
    assert (lost.stdout, "known as shop, run `memcurator project link" in lost.stderr) == ("", True)
    assert "now belongs to shop" in cli("project", "link", "shop").stdout
    assert "Prices are cents" in cli("list").stdout
    (project,) = json.loads(cli("project", "list", "--json").stdout)
    assert (project["name"], project["current"]) == ("shop", True)


def test_stores_can_be_found_again_after_the_registry_is_lost(cli, home):
    cli("add", "Prices are cents", "--category", "invariant")
    home.registry.write_text("{")
    assert cli("list").exit_code == 3
    home.registry.unlink()
    cli("project", "link", cli("project", "list").stdout.split()[0])
    assert "Prices are cents" in cli("list").stdout


def test_link_new_parts_two_clones_for_good(cli, repo, git, tmp_path):
    other = tmp_path / "other"
    git(tmp_path, "init", other)
    for folder in (repo, other):
        git(folder, "remote", "add", "origin", "https://example.com/starter")
    cli("add", "Prices are cents", "--category", "invariant")
    assert cli("project", "link").exit_code == 2
    cli("project", "link", "--new", "--project", other)
    assert "Prices are cents" in cli("list").stdout
    assert cli("list", "--project", other).stdout == ""
