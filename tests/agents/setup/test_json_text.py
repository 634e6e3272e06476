import json

from hypothesis import given
from hypothesis import strategies as st

from memcurator.agents.setup.json_text import JsonText

awkward = st.text('a"\\{}[],: é\n', max_size=4)
values = st.recursive(
    st.none() | st.integers() | awkward,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(awkward, values, min_size=1, max_size=3),
    values,
    st.sampled_from([None, 0, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_remove_undoes_append(settings, value, indent, newline):
    def written(contents):
        return json.dumps(contents, indent=indent).replace("\n", newline)

    document = JsonText(written(settings))
    document.append((), value, "new")
    assert json.loads(document.text) == settings | {"new": value}
    document.remove(("new",))
    assert document.text == written(settings)


def test_any_member_can_be_removed():
    for index, rest in enumerate(['["],", {}]', "[1, {}]", '[1, "],"]']):
        document = JsonText('{"a": [1, "],", {}]}')
        document.remove(("a", index))
        assert document.source(("a",)) == rest
