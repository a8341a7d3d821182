// SPDX-License-Identifier: GPL-2.0
/* A library whose time is in a static function. It is built under several names for that function. */
#include "../clock.h"
#include "shared.h"

static __attribute__((noipa)) void INNER(uint64_t loops)
{
	burn(loops);
}

void shared_work(uint64_t loops)
{
	INNER(loops);
}
