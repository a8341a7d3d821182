# SPDX-License-Identifier: GPL-2.0
# make [KDIR=...]   build kprof.ko and the commands; installs nothing
# make install      the commands under PREFIX, and the module; see Documentation/install.md
# make small        kprofread alone, with no libraries, in build/host/small
# make demo         profile a real load in a QEMU guest
# make check        unit, command-line and guest tests
# make check-all    the guest tests on every supported kernel; KERNEL=NAME picks one
# make fuzz         libFuzzer on each parser; FUZZ='-t SECONDS TARGET' picks
# make check-install  the packages and the README, in fresh Debian roots
# make check-html   the exported page, in headless Chromium
# make bench        cost beside perf, in an instruction-counted guest
# make lint         formatting, static analysis and warnings as errors

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
KDIR ?= /lib/modules/$(shell uname -r)/build
OUT ?= build/host
quiet = $(if $(V),,@echo '  $(1)';)

ifdef CROSS_COMPILE
CC := $(CROSS_COMPILE)gcc
AR := $(CROSS_COMPILE)ar
endif

.PHONY: all tools module demo check check-all check-install fuzz check-html bench lint clean
all: tools module

include user/Makefile.inc
include dist/Makefile.inc
include tests/workloads/user/Makefile.inc
-include tests/fuzz/Makefile.inc

tools: commands
	@cp -f $(COMMANDS:%=$(OUT)/%) .

module:
	@test -e '$(KDIR)/Makefile' || { \
		echo "Cannot build kprof.ko: there are no kernel headers in $(KDIR)."; \
		echo "Install linux-headers-$$(uname -r), or name a kernel build tree with KDIR=DIR."; \
		echo "'make tools' builds the commands alone; 'make demo' needs no headers here."; \
		exit 1; } >&2
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

demo:
	@scripts/demo

check:
	@tests/run

check-all:
	@tests/run-all $(KERNEL)

fuzz:
	@tests/fuzz/run $(FUZZ)

check-install:
	@tests/install/run

check-html:
	@tests/html/run

bench:
	@tests/bench/run

lint:
	@scripts/lint

clean:
	rm -rf build $(COMMANDS) kprof.ko kprof.o kprof.mod* Module.symvers modules.order \
		.*.cmd .*.o
	find module \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete
