// SPDX-License-Identifier: GPL-2.0
/* Twelve functions with unequal shares of three seconds. */
#include "clock.h"

#define EACH(x) x(1) x(2) x(6) x(7) x(8) x(9) x(10) x(12) x(14) x(16) x(20) x(25)
#define DEFINE(n)                                         \
	static __attribute__((noipa)) void part_##n(void) \
	{                                                 \
		burn(n * 10000);                          \
	}
#define CALL(n) part_##n();

EACH(DEFINE)

int main(void)
{
	for (uint64_t end = now_ns() + 3000000000; now_ns() < end;) {
		EACH(CALL)
	}
	return 0;
}
