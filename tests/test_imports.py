from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_through_others():
    """import-linter holds siblings apart; this also covers a package and its own modules."""
    graph = grimp.build_graph("memcurator", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "memcurator.curator" in TopologicalSorter(imports).static_order()
