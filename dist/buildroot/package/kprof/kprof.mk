# SPDX-License-Identifier: GPL-2.0
# It builds the tree that holds this file.
KPROF_SITE = $(BR2_EXTERNAL_KPROF_PATH)/../..
KPROF_SITE_METHOD = local
KPROF_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude /build
KPROF_LICENSE = GPL-2.0
KPROF_LICENSE_FILES = LICENSE

define KPROF_LINUX_CONFIG_FIXUPS
	$(call KCONFIG_ENABLE_OPT,CONFIG_HIGH_RES_TIMERS)
	$(call KCONFIG_ENABLE_OPT,CONFIG_KALLSYMS)
endef

define KPROF_BUILD_CMDS
	$(TARGET_MAKE_ENV) $(MAKE) -C $(@D) $(TARGET_CONFIGURE_OPTS) OUT=build/target small
endef

define KPROF_INSTALL_TARGET_CMDS
	$(INSTALL) -D -m 755 $(@D)/build/target/small/kprofread $(TARGET_DIR)/usr/bin/kprofread
endef

$(eval $(kernel-module))
$(eval $(generic-package))
