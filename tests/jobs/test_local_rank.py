import pytest

from bms_course.jobs.workers import local_rank

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "addresses, ranks",
    [
        ("a:1 b:1", [0, 0]),
        ("a:1 b:1 A:2 b:2 a:3", [0, 0, 1, 1, 2]),
        ("localhost:1 127.0.0.1:2 [::1]:3", [0, 1, 2]),
        ("[2001:db8::1]:1 [2001:db8::2]:1 [2001:db8::1]:2", [0, 0, 1]),
    ],
)
def test_workers_on_one_machine_count_from_zero(addresses, ranks):
    assert [local_rank(addresses.split(), i) for i in range(len(ranks))] == ranks
