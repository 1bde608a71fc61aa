import gc
import time
from concurrent.futures import ThreadPoolExecutor

from nitless.change.parsing import parse_python


def test_threads_can_parse_at_once():
    def parse_at(depth):
        return parse_at(depth - 1) if depth else len(parse_python("f(a, [b])\n" * 500).body)

    def let_another_thread_run(*_):
        time.sleep(0.0001)

    gc.callbacks.append(let_another_thread_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(parse_at, range(12))) == [500] * 12
    finally:
        gc.callbacks.remove(let_another_thread_run)
