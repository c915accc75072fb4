from unittest.mock import patch

from bms_course.progress import TimedBatches


def test_the_rate_and_the_wait_count_from_the_last_restart():
    clock = [0.0]

    def batches():
        while True:
            clock[0] += 1
            yield {"tokens": [0] * 20}

    with patch("time.perf_counter", lambda: clock[0]):
        next(stream := TimedBatches(batches()))
        stream.restart()
        for _ in range(2):
            next(stream)
            clock[0] += 3  # the step
        assert stream.speed() == "5 pictures/s, 25% waiting for data"
