import pytest

from benchmarks.fuzz import fuzz, targets


@pytest.mark.parametrize("parser", targets())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(parser, tmp_path):
    is_workbook = parser in ("xlsx", "sheet")  # Each takes long to open.
    outcome = fuzz(
        targets()[parser],
        tmp_path,
        0,
        lambda so_far: so_far.inputs < (80 if is_workbook else 400),
        timing=False,
    )
    assert outcome.faults == []
    assert 0 < outcome.accepted < outcome.inputs
