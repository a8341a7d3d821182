# SPDX-License-Identifier: GPL-2.0
# The libFuzzer targets. tests/fuzz/run builds them, with clang and its flags.

FUZZ_SOURCES := $(wildcard tests/fuzz/fuzz_*.c)
FUZZERS := $(FUZZ_SOURCES:tests/fuzz/%.c=$(OUT)/%)
FUZZ_SHARED := $(call objects,tests/fuzz/common.c tests/fuzz/exercise.c)
RANDOM_SAVED_OBJECTS := $(call objects,tests/fuzz/random_saved.c tests/unit/saved_random.c)

$(call objects,$(wildcard tests/fuzz/*.c)): | $(GENERATED).h

$(FUZZERS): $(OUT)/%: $(OUT)/tests/fuzz/%.o $(FUZZ_SHARED) $(OUT)/libkprof.a
	$(call quiet,LD $@)$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)

$(OUT)/random-saved: $(RANDOM_SAVED_OBJECTS) $(OUT)/libkprof.a
	$(call quiet,LD $@)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)

.PHONY: fuzzers
fuzzers: $(FUZZERS) $(OUT)/random-saved
