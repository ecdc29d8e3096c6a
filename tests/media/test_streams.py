import threading

from motion_core.common.streams import mapped


def test_a_stream_can_be_closed_by_what_it_is_waiting_for():
    """As when the garbage collector runs on a rendering thread after a failed job."""
    started, released, waited = threading.Event(), threading.Event(), []

    def work(item):
        if item:
            started.set()
            waited.append(released.wait(5))

    stream = mapped(work, range(2), 1, 2)
    next(stream)
    started.wait()
    stream.close()
    assert not waited
    released.set()
