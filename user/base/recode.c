// SPDX-License-Identifier: GPL-2.0
/* Undoes, in place, what editors and terminals do to a text file. */
#include "base/recode.h"

#include <string.h>

#define BYTE_ORDER_MARK 0xfeff
#define NO_BREAK_SPACE 0xa0

static void narrow_utf16(struct input *text, bool big_endian)
{
	const unsigned char *in = (const unsigned char *)text->data;
	size_t size = 0;

	for (size_t i = 0; i + 1 < text->size; i += 2) {
		unsigned int unit = in[i + !big_endian] << 8 | in[i + big_endian];

		if (unit == NO_BREAK_SPACE)
			unit = ' ';
		if (unit != BYTE_ORDER_MARK)
			text->data[size++] = unit < 0x80 ? unit : '?';
	}
	text->size = size;
	text->data[size] = '\0';
}

/* A file may have several kinds of line end. Through two terminals, LF becomes CR CR LF. */
static void end_lines_at_cr(struct input *text)
{
	char *at = text->data, *end = at + text->size;

	while ((at = memchr(at, '\r', end - at))) {
		size_t count = strspn(at, "\r");

		if (at[count] != '\n')
			memset(at, '\n', count);
		at += count;
	}
}

void recode_text(struct input *text)
{
	char *data = text->data;

	if (text->size < 4)
		return;
	if (!memcmp(data, "\xff\xfe", 2) || (data[0] && !data[1] && data[2] && !data[3]))
		narrow_utf16(text, false);
	else if (!memcmp(data, "\xfe\xff", 2) || (!data[0] && data[1] && !data[2] && data[3]))
		narrow_utf16(text, true);

	end_lines_at_cr(text);
}

/* at follows an ESC. The three forms are those of ECMA-48: CSI, OSC and the short ones. */
static const char *skip_escape(const char *at, const char *end)
{
	if (at < end && *at == '[') {
		for (at++; at < end && *at >= 0x20 && *at < 0x40;)
			at++;
	} else if (at < end && *at == ']') {
		while (at < end && *at != '\a' && *at != '\033')
			at++;
		if (at < end && *at == '\033')
			return at;
	} else {
		while (at < end && *at >= 0x20 && *at < 0x30)
			at++;
	}
	return at < end ? at + 1 : end;
}

char *clean_line(char *line, const char *end)
{
	const char *in = line;

	while (in < end) {
		if (*in == '\033') {
			in = skip_escape(in + 1, end);
		} else if (end - in >= 3 && !memcmp(in, "\xef\xbb\xbf", 3)) {
			in += 3;
		} else if (end - in >= 2 && !memcmp(in, "\xc2\xa0", 2)) {
			*line++ = ' ';
			in += 2;
		} else {
			*line++ = *in++;
		}
	}
	return line;
}
