# SPDX-License-Identifier: GPL-2.0
# The commands and their unit tests. Each build flavour has its own OUT folder.

CFLAGS ?= -O2 -g
override STATIC := $(filter-out 0,$(STATIC))
PKG_CONFIG ?= $(or $(shell command -v $(CROSS_COMPILE)pkg-config),pkg-config)
PROTOC_C ?= $(if $(shell command -v protoc-c),protoc-c,protoc)
LIBRARIES := libdw libelf zlib liblzma libzstd jansson libprotobuf-c libseccomp
NCURSES ?= $(shell $(PKG_CONFIG) --exists ncursesw && echo 1)
ifeq ($(NCURSES),1)
LIBRARIES += ncursesw
$(OUT)/user/output/screen.o: ALL_CPPFLAGS += -DHAVE_NCURSES
endif
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla

OWN_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DKPROF_VERSION='"$(VERSION)"' -Iinclude/uapi -Iuser
ALL_CPPFLAGS = $(OWN_CPPFLAGS) -I$(OUT)/user $(shell $(PKG_CONFIG) --cflags $(LIBRARIES)) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -Wl,--as-needed $(if $(STATIC),-static) $(LDFLAGS)
LDLIBS = $(shell $(PKG_CONFIG) --libs $(if $(STATIC),--static) $(LIBRARIES)) -liberty -lm

ifdef SANITIZE
ALL_CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

COMMANDS := kprofread kprof
MAINS := $(COMMANDS:%=user/cli/%.c)
LIB_SOURCES := $(filter-out $(MAINS) user/small/%,$(wildcard user/*/*.c))
UNIT_SOURCES := $(wildcard tests/unit/*.c) $(wildcard module/table/histogram.c)
SCALE_SOURCES := tests/bench/scale_tool.c tests/bench/formats.c tests/unit/made_up.c
objects = $(patsubst %.c,$(OUT)/%.o,$(1))

# These have parts of the module in them.
$(call objects,$(UNIT_SOURCES)): ALL_CPPFLAGS += -Imodule -isystem tests/include

$(OUT)/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(call quiet,CC $<)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

GENERATED := $(OUT)/user/format/saved.pb-c

$(OUT)/user/%.pb-c.c $(OUT)/user/%.pb-c.h: user/%.proto
	@command -v $(PROTOC_C) >/dev/null || { \
		echo "Cannot build the commands: there is no $(PROTOC_C)."; \
		echo "scripts/install-deps build installs or names its package."; exit 1; } >&2
	@mkdir -p $(@D)
	$(call quiet,PROTOC $<)$(PROTOC_C) -Iuser --c_out=$(OUT)/user $<

$(GENERATED).o: $(GENERATED).c $(GENERATED).h | libraries
	$(call quiet,CC $<)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

FIELD_NUMBERS := $(OUT)/user/format/field_numbers.h

$(FIELD_NUMBERS): user/format/saved.proto user/format/field-numbers
	@mkdir -p $(@D)
	$(call quiet,GEN $@)user/format/field-numbers <$< >$@.new && mv $@.new $@

# The first build has no dependency files to say which of them include them.
$(call objects,$(LIB_SOURCES) $(UNIT_SOURCES) $(SCALE_SOURCES)): | $(GENERATED).h $(FIELD_NUMBERS)

$(OUT)/user/analysis/rules.o: user/analysis/subsystems.rules

PAGE := $(OUT)/user/output/page.html

$(PAGE): $(wildcard user/output/page/*)
	@mkdir -p $(@D)
	$(call quiet,GEN $@)user/output/page/assemble >$@.new && mv $@.new $@

$(OUT)/user/output/html.o: $(PAGE)
$(OUT)/user/output/html.o: ALL_CPPFLAGS += -DPAGE_FILE='"$(PAGE)"'

# Capstone is used if it is there; CAPSTONE=0 leaves it out.
CAPSTONE ?= $(shell $(PKG_CONFIG) --exists capstone && echo 1 || echo 0)
CAPSTONE_OBJECTS := $(call objects,user/symbols/disassemble.c user/unwind/x86.c tests/unit/annotate.c)
ifeq ($(CAPSTONE),1)
$(CAPSTONE_OBJECTS): ALL_CPPFLAGS += -DHAVE_CAPSTONE $(shell $(PKG_CONFIG) --cflags capstone)
$(OUT)/kprof $(OUT)/unit-tests $(OUT)/fuzz_stack: LDLIBS += $(shell $(PKG_CONFIG) --libs capstone)
endif

$(OUT)/user/symbols/debuginfod.o: ALL_CPPFLAGS += $(if $(STATIC),,-DHAVE_DLOPEN)

# A change of these options rebuilds what they decide, and so links again.
FEATURES := $(OUT)/features-$(CAPSTONE)-$(NCURSES)-$(STATIC)
$(CAPSTONE_OBJECTS) $(call objects,user/output/screen.c user/symbols/debuginfod.c): $(FEATURES)
$(FEATURES):
	@mkdir -p $(@D) && rm -f $(OUT)/features-* && touch $@

$(OUT)/libkprof.a: $(call objects,$(LIB_SOURCES)) $(GENERATED).o
	@rm -f $@
	$(call quiet,AR $@)$(AR) rcs $@ $^

$(COMMANDS:%=$(OUT)/%): $(OUT)/%: $(OUT)/user/cli/%.o $(OUT)/libkprof.a
	$(call quiet,LD $@)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)

$(OUT)/unit-tests: $(call objects,$(UNIT_SOURCES)) $(OUT)/libkprof.a
	$(call quiet,LD $@)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS) \
		$(shell $(PKG_CONFIG) --libs check)

$(OUT)/scale-tool: $(call objects,$(SCALE_SOURCES)) $(OUT)/libkprof.a
	$(call quiet,LD $@)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)

# kprofread with no libraries, for a machine with little room.
SMALL_SOURCES := $(addprefix user/,small/no_libraries.c cli/kprofread.c \
	$(patsubst %,analysis/%.c,audit filter flat late masked wholeness) \
	$(patsubst %,base/%.c,alloc arena buffer cpulist error index_set input intern log packing recode text vec walk) \
	$(patsubst %,capture/%.c,device proc_profile sysfs) $(patsubst %,cli/%.c,command load names) \
	$(patsubst %,format/%.c,classic dump dump_records read) output/classic.c \
	$(patsubst %,profile/%.c,cuts limits offsets profile slices stalls) \
	$(patsubst %,symbols/%.c,kernel map modules naming role symtab))

$(OUT)/small/kprofread: $(SMALL_SOURCES) $(wildcard user/*/*.h) include/uapi/linux/kprof.h
	@mkdir -p $(@D)
	$(call quiet,CC $@)$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(ALL_CFLAGS) -Os -ffunction-sections -fdata-sections \
		$(ALL_LDFLAGS) -Wl,--gc-sections -s -o $@ $(SMALL_SOURCES) -lm

.PHONY: commands libraries small
small: $(OUT)/small/kprofread
commands: $(COMMANDS:%=$(OUT)/%)

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { \
		echo "Cannot build the commands: $(PKG_CONFIG) does not find all of $(LIBRARIES)."; \
		echo "scripts/install-deps build installs or names their packages."; exit 1; } >&2

-include $(wildcard $(OUT)/*/*.d $(OUT)/*/*/*.d)
