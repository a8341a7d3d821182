# SPDX-License-Identifier: GPL-2.0
# Installing and uninstalling. With DESTDIR, nothing outside it is touched or run.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/kprof
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system

# modprobe and DKMS look in these whatever PREFIX is.
KERNEL_RELEASE = $(shell cut -s -d '"' -f 2 '$(KDIR)/include/generated/utsrelease.h' 2>/dev/null)
MODULE_FILE = /lib/modules/$(or $(KERNEL_RELEASE),$(shell uname -r))/extra/kprof.ko
DKMS_DIR := /usr/src/kprof-$(VERSION)

BASH_COMPLETIONS := $(DATADIR)/bash-completion/completions
PAGES := $(notdir $(wildcard Documentation/*.md Documentation/*.png))
unless_staged = $(if $(DESTDIR),,$(1))

.PHONY: install install-tools install-module install-dkms uninstall uninstall-dkms
install: install-tools install-module

install-tools: commands
	install -D -t '$(DESTDIR)$(BINDIR)' $(COMMANDS:%=$(OUT)/%)
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/man/man8' $(COMMANDS:%=Documentation/man/%.8)
	install -D -m 644 -t '$(DESTDIR)$(DOCDIR)' $(PAGES:%=Documentation/%)
	install -D -m 644 include/uapi/linux/kprof.h '$(DESTDIR)$(PREFIX)/include/linux/kprof.h'
	install -D -m 644 dist/completion.bash '$(DESTDIR)$(BASH_COMPLETIONS)/kprof'
	ln -sf kprof '$(DESTDIR)$(BASH_COMPLETIONS)/kprofread'
	install -D -m 644 dist/completion.zsh '$(DESTDIR)$(ZSHDIR)/_kprof'
	sed 's|@BINDIR@|$(BINDIR)|' dist/kprof-record.service | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(UNITDIR)/kprof-record.service'

install-module: module
	install -D -m 644 kprof.ko '$(DESTDIR)$(MODULE_FILE)'
	$(call unless_staged,depmod '$(KERNEL_RELEASE)')

install-dkms:
	for file in dkms.conf Kbuild include/uapi/linux/kprof.h module/*.mk module/*.[ch] module/*/*.[ch] module/*/*/*.[ch]; do \
		install -D -m 644 "$$file" '$(DESTDIR)$(DKMS_DIR)'/"$$file" || exit; \
	done
	$(call unless_staged,dkms install kprof/$(VERSION))

uninstall: uninstall-dkms
	rm -f $(foreach name,$(COMMANDS),'$(DESTDIR)$(BINDIR)/$(name)' \
		'$(DESTDIR)$(DATADIR)/man/man8/$(name).8' '$(DESTDIR)$(BASH_COMPLETIONS)/$(name)')
	rm -f $(PAGES:%='$(DESTDIR)$(DOCDIR)/%') '$(DESTDIR)$(PREFIX)/include/linux/kprof.h' \
		'$(DESTDIR)$(ZSHDIR)/_kprof' '$(DESTDIR)$(UNITDIR)/kprof-record.service'
	test ! -d '$(DESTDIR)$(DOCDIR)' || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(DOCDIR)'
	test ! -e '$(DESTDIR)$(MODULE_FILE)' || { rm '$(DESTDIR)$(MODULE_FILE)' \
		$(call unless_staged,&& depmod $(KERNEL_RELEASE)); }

# A copy that belongs to the Debian package is left to that.
uninstall-dkms:
	$(call unless_staged,test ! -e /var/lib/dkms/kprof/$(VERSION) || \
		dpkg-query -S '$(DKMS_DIR)' >/dev/null 2>&1 || dkms remove --all kprof/$(VERSION))
	$(call unless_staged,dpkg-query -S '$(DKMS_DIR)' >/dev/null 2>&1 ||) rm -rf '$(DESTDIR)$(DKMS_DIR)'
