/* SPDX-License-Identifier: GPL-2.0 */
/* Better names for the user images of a saved profile. */
#ifndef KPROF_SYMBOLS_USER_NAMES_H
#define KPROF_SYMBOLS_USER_NAMES_H

#include "profile/profile.h"
#include "symbols/search.h"

/*
 * Names what has no real name in each image whose build ID is that of a file in the
 * search paths, and updates the image's note. With no paths, it opens no file.
 */
void improve_user_names(struct profile *profile, const struct debug_search *search);

#endif
