"""nbdev-test's `test_setup` hook (see pyproject.toml): give every notebook a new process.

nbdev reuses its workers, but TensorFlow can make virtual devices only before it first runs.
"""

from functools import partial

import nbdev.test


def setup(cells: list) -> None:
    nbdev.test.parallel = partial(nbdev.test.parallel, max_tasks_per_child=1)
