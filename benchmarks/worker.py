"""A contender's own process: it does a round for each line that it reads, and reports on it.

Only the standard library is imported here, since each peer has its own environment.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

Job = dict[str, Any]
# Does the work, and returns the number of items in it. Its attributes are reported too.
Round = Callable[[], int]


def main(contender: str, job_file: str) -> None:
    # Libraries print too, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    module, _, function = contender.partition(".")
    prepare = getattr(import_module(f"benchmarks.contenders.{module}"), function)
    work = prepare(json.loads(Path(job_file).read_text()))
    print("{}", file=replies)
    for _ in sys.stdin:
        start = time.perf_counter()
        items = work()
        rate = items / (time.perf_counter() - start)
        # Unlike getrusage, this does not count the process that started this one.
        peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
        print(json.dumps({"rate": rate, "peak_mb": peak, **vars(work)}), file=replies)


if __name__ == "__main__":
    main(*sys.argv[1:])
