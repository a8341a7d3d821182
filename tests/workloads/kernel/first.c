// SPDX-License-Identifier: GPL-2.0
/* One of two modules that take turns at the same address. */
#define TENANT_INIT first_init
#define TENANT_WORK first_work
#include "tenant.h"
