from benchmarks.assessor import follow_the_queue, needed, table


def test_recall_is_rounded_up_to_whole_sentences():
    assert needed([True, False, True, True, True, True], relevant=5) == 5
    assert needed([True, True, False], relevant=3) is None


def test_a_reader_who_falls_short_is_shown_as_a_lower_bound():
    lines = table({"reader": {1: [False, True], 2: [False] * 3}}, {1: {"a"}, 2: {"b"}}).splitlines()
    assert lines[2:] == ["| 1 | 1 | 2 |", "| 2 | 1 | > 3 |", "| All | 2 | > 5 |"]


def test_the_assessor_refits_every_ten_and_stops_at_the_recall(workspace):
    given = follow_the_queue(workspace, {16: {"w01_0_1"}}, at_least=20)
    assert (len(given[16]), sum(given[16]), workspace.status().judgments) == (20, 1, 10)
