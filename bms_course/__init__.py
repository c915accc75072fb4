"""A hands-on Transformer course. Every module here is exported from a notebook in nbs/."""

from typing import Any

__version__ = "0.5.0"


def __getattr__(name: str) -> Any:
    """`bms_course.read`, imported on first use so that importing the package costs nothing."""
    if name == "read":
        from bms_course.course import quiet_start

        quiet_start()
        from bms_course.reader import read

        return read
    raise AttributeError(f"module 'bms_course' has no attribute {name!r}")
