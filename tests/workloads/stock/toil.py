#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""toil.py WARM-UP SECONDS: prints the rounds a second of mixed work, as toil does."""

import json
import re
import signal
import sys
import time
import zlib

RECORDS = [{"id": i, "name": f"item {i * 37 % 101}", "tags": ["a", "b"]} for i in range(20)]


def work():
    text = json.dumps(sorted(RECORDS, key=lambda record: record["name"]))
    text = re.sub(r"\d+", lambda match: str(int(match.group()) + 1), text)
    return sum(map(len, json.loads(text))) + zlib.crc32(text.encode())


def rounds_a_second(seconds):
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, seconds or 0.001)
    start, rounds = time.monotonic(), 0
    try:
        while True:
            work()
            rounds += 1
    except KeyboardInterrupt:
        return rounds / (time.monotonic() - start)


rounds_a_second(float(sys.argv[1]))
print(f"{rounds_a_second(float(sys.argv[2])):.4f}")
