# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A thousand loads leave nothing behind. For the debug kernel.

# shellcheck source=tests/vm/loops.sh
. /kprof/tests/vm/loops.sh

test_loads_and_unloads_under_the_timer() {
	load_loop timer 500
}

test_loads_and_unloads_under_nmi() {
	load_loop nmi 500
}
