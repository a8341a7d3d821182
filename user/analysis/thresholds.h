/* SPDX-License-Identifier: GPL-2.0 */
/* When a figure is worth a warning. */
#ifndef KPROF_ANALYSIS_THRESHOLDS_H
#define KPROF_ANALYSIS_THRESHOLDS_H

/* Too few for a share of them to mean anything. */
#define FEW_SAMPLES 50

#endif
