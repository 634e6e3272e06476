import pytest

from memcurator.sharing.imports.document import Document


@pytest.mark.parametrize("name", ["AGENTS.md", "AGENTS.MD"])
def test_an_instruction_file_is_not_named_in_its_rules(tmp_path, name):
    path = tmp_path / name
    path.write_text("## Indentation\n- Tabs\n")
    [statement] = Document(path, tmp_path).outline.statements
    assert statement.text == "Indentation: Tabs"
