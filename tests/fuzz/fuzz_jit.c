// SPDX-License-Identifier: GPL-2.0
/* A JIT's perf-PID.map. */
#include <fcntl.h>

#include "fuzz.h"
#include "symbols/jit_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ranges code = {};
	struct intern names = {};

	must_succeed(jit_map_read(&code, &names, open(as_file(data, size), O_RDONLY)));
	vec_for_each(range, &code.all) {
		const struct range *found = ranges_find(&code, range->start);

		if (!range->size)
			continue;
		require(found && *found->name && range->start - found->start < found->size);
		require(jit_map_is_ambiguous(&code, found, range->start) ||
			found->name == range->name);
	}
	ranges_free(&code);
	intern_free(&names);
	return 0;
}
