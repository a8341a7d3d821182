// SPDX-License-Identifier: GPL-2.0
/* One of two modules that take turns at the same address. */
#define TENANT_INIT second_init
#define TENANT_WORK second_work
#include "tenant.h"
