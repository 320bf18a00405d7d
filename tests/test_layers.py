"""What import-linter can't see."""

import re
from collections import Counter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
PACKAGES = "symptomrank", "symptomrank_indexer", "symptomrank_api", "symptomrank_cli"
SQL = re.compile(
    r"\b(SELECT|INSERT (OR \w+ )?INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA)\b|\.execute(many|script)?\("
)


def test_all_sql_is_in_the_ledger():
    files = [file for top in ("shared", "services") for file in (ROOT / top).rglob("*.py")]
    assert {file.parent.relative_to(ROOT).parts[:3] for file in files if SQL.search(file.read_text())} == {
        ("shared", "symptomrank", "ledger")
    }


def test_no_module_is_in_a_cycle_and_only_plain_ones_are_imported_widely():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    assert not [module for module in graph.modules if _reaches_itself(graph, module)]
    importers = Counter(
        each for module in graph.modules for each in graph.find_modules_directly_imported_by(module)
    )
    assert {module for module, count in importers.items() if count > len(graph.modules) / 5} <= {
        "symptomrank.errors",
        "symptomrank.records",
        "symptomrank.text",
    }


def _reaches_itself(graph, module):
    return any(graph.chain_exists(each, module) for each in graph.find_modules_directly_imported_by(module))
