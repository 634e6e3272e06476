from memcurator.rulefiles import front_matter


def test_invalid_and_nested_yaml_is_read_and_lines_keep_their_numbers():
    fields, body = front_matter.split(
        "---\nname:\ndescription: a: b\nglobs: *.{ts,js}, src/**\npaths:\n  - 'a b' # why\n"
        'tags: [x, "y, z"]\nmetadata:\n  type: feedback\n---\nBody\n'
    )
    assert fields["description"] == ["a: b"]
    assert front_matter.commas(fields["globs"][0]) == ["*.{ts,js}", "src/**"]
    assert (fields["paths"], fields["tags"]) == (["a b"], ["x", "y, z"])
    assert (fields["name"], fields["type"]) == ([], ["feedback"])
    assert body.split("\n").index("Body") == 10


def test_text_between_two_rules_is_not_front_matter():
    text = "---\nKeep it short\n---\n"
    assert front_matter.split(text) == ({}, text)
