from memcurator.tui import keys


def test_a_remapping_from_the_first_release_wins_over_a_key_added_since():
    remapped = {"summary": "L", "no": "enter"}
    keys.check_remapping(remapped, "config.toml")
    assert keys.action_for("L", "L", keys.REVIEW + keys.EVERYWHERE, remapped) == "summary"
    assert keys.action_for("L", "L", keys.INBOX + keys.EVERYWHERE, remapped) == "changelog"
    assert keys.action_for("enter", None, keys.QUESTION, remapped) == "no"
