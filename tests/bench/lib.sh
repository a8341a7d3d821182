# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks in a guest share.

set -euo pipefail
# shellcheck source=tests/vm/lib.sh
. /kprof/tests/vm/lib.sh
# shellcheck source=tests/bench/table.sh
. /kprof/tests/bench/table.sh

# Of the numbers on standard input. Other work, such as a checkpoint, falls in a burst now and then, and only adds.
least() {
	sort -n | sed -n 1p
}
