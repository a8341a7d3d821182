# SPDX-License-Identifier: GPL-2.0
# Programs that the guest scenarios and benchmarks run.

WORKLOAD_DIR := tests/workloads/user
WORKLOAD_CC = $(CC) -std=gnu11 -D_GNU_SOURCE -Iinclude/uapi $(WARNINGS) -O2 -g $(CPPFLAGS) $(LDFLAGS)
WORKLOADS := $(patsubst $(WORKLOAD_DIR)/%.c,$(OUT)/workloads/%,$(wildcard $(WORKLOAD_DIR)/*.c))

$(OUT)/workloads/%: $(WORKLOAD_DIR)/%.c $(wildcard $(WORKLOAD_DIR)/*.h) include/uapi/linux/kprof.h
	@mkdir -p $(@D)
	$(call quiet,CC $<)$(WORKLOAD_CC) -o $@ $<

.PHONY: workloads
workloads: $(WORKLOADS)
