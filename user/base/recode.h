/* SPDX-License-Identifier: GPL-2.0 */
/* Undoes what editors and terminals do to a text file. */
#ifndef KPROF_BASE_RECODE_H
#define KPROF_BASE_RECODE_H

#include "base/input.h"

/* Turns UTF-16 into ASCII, with ? for other characters, and lone CR line ends into LF. */
void recode_text(struct input *text);

/* Drops escape codes and byte order marks, and makes no-break spaces plain. Returns the new end. */
char *clean_line(char *line, const char *end);

#endif
