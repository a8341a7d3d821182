/* SPDX-License-Identifier: GPL-2.0 */
/* What sysfs knows of the running kernel and its modules that a snapshot does not. */
#ifndef KPROF_CAPTURE_SYSFS_H
#define KPROF_CAPTURE_SYSFS_H

#include "base/input.h"
#include "profile/profile.h"

/*
 * Adds build IDs and section addresses from ROOT/sys to the images that are still
 * loaded. Only for a snapshot that was just taken. What cannot be read is left out.
 */
void sysfs_describe_images(struct profile *profile, const char *root);
void sysfs_describe_image(struct profile *profile, struct image *image, const char *root);

/* The build ID in a file of notes: hex that the caller frees, or NULL. */
char *sysfs_build_id_in(const struct input *notes);

#endif
