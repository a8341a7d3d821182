# SPDX-License-Identifier: GPL-2.0
include $(BR2_EXTERNAL_KPROF_PATH)/package/kprof/kprof.mk
