# SPDX-License-Identifier: GPL-2.0
# Programs and libraries that the guest scenarios and benchmarks run.

WORKLOAD_DIR := tests/workloads/user
WORKLOAD_HEADERS := $(wildcard $(WORKLOAD_DIR)/*.h $(WORKLOAD_DIR)/lib/*.h) include/uapi/linux/kprof.h
WORKLOAD_CC = $(CC) -std=gnu11 -D_GNU_SOURCE -Iinclude/uapi -Imodule -isystem tests/include $(WARNINGS) -O2 -g \
	-fno-omit-frame-pointer -fno-optimize-sibling-calls $(CPPFLAGS) $(LDFLAGS)
WORKLOADS := $(patsubst $(WORKLOAD_DIR)/%.c,$(OUT)/workloads/%,$(wildcard $(WORKLOAD_DIR)/*.c))
WORKLOAD_LIBRARIES := $(OUT)/workloads/libshared.so $(OUT)/workloads/libsecond.so

$(WORKLOAD_LIBRARIES): $(OUT)/workloads/lib%.so: $(WORKLOAD_DIR)/lib/shared.c $(WORKLOAD_HEADERS)
	@mkdir -p $(@D)
	$(call quiet,CC $@)$(WORKLOAD_CC) -shared -fPIC -DINNER=$*_inner -o $@ $<

$(WORKLOADS): $(OUT)/workloads/%: $(WORKLOAD_DIR)/%.c $(WORKLOAD_HEADERS) $(WORKLOAD_LIBRARIES)
	$(call quiet,CC $<)$(WORKLOAD_CC) -o $@ $< -Wl,--as-needed,-rpath,'$$ORIGIN' -L$(@D) -lshared

# As distributions build their programs, and in other ways.
FRAMELESS := -fomit-frame-pointer -fasynchronous-unwind-tables $(if $(filter aarch64-%,$(shell $(CC) -dumpmachine)),-mbranch-protection=pac-ret)
PATHS := $(addprefix $(OUT)/workloads/paths-,fp static $(if $(CROSS_COMPILE),,musl musl-static))

$(OUT)/workloads/paths: private WORKLOAD_CC += $(FRAMELESS)
$(filter %musl %musl-static,$(PATHS)): private CC := musl-gcc
$(PATHS): $(OUT)/workloads/paths-%: $(WORKLOAD_DIR)/paths.c $(WORKLOAD_HEADERS) $(WORKLOAD_LIBRARIES)
	$(call quiet,CC $@)$(WORKLOAD_CC) $(if $(filter fp,$*),,$(FRAMELESS)) \
		$(if $(filter %static,$*),-static -DNO_DLOPEN) -o $@ $<

$(OUT)/workloads/nap32: $(WORKLOAD_DIR)/nap32.S $(WORKLOAD_LIBRARIES)
	$(call quiet,CC $<)$(CC) -m32 -nostdlib -static -o $@ $<

# Static, for guests that have only busybox.
CLIENT := tests/workloads/device/client.c
CLIENTS := $(patsubst tests/workloads/device/%.c,$(OUT)/workloads/%, \
	$(filter-out $(CLIENT),$(wildcard tests/workloads/device/*.c)))

$(CLIENTS): $(OUT)/workloads/%: tests/workloads/device/%.c $(CLIENT) $(CLIENT:.c=.h) $(WORKLOAD_HEADERS)
	@mkdir -p $(@D)
	$(call quiet,CC $<)$(WORKLOAD_CC) -static -o $@ $< $(CLIENT)

.PHONY: workloads
workloads: $(WORKLOADS) $(PATHS) $(CLIENTS) $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),$(OUT)/workloads/nap32)
