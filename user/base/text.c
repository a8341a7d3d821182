// SPDX-License-Identifier: GPL-2.0
/* Makes untrusted bytes fit to print. */
#include "base/text.h"

#include <stdint.h>

#include <stdlib.h>

#include "base/alloc.h"

/* Returns the length of the character at text, or 0 if it is not valid UTF-8. */
static size_t decode_utf8(const unsigned char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length;

	*code = text[0];
	if (*code < 0x80)
		return 1;
	if (*code < 0xc0 || *code >= 0xf8)
		return 0;

	length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static bool is_space(uint32_t code)
{
	return code == ' ' || code == 0xa0 || code == 0x1680 ||
	       (code >= 0x2000 && code <= 0x200a) || code == 0x202f || code == 0x205f ||
	       code == 0x3000;
}

static char *put_hex(char *out, unsigned char byte)
{
	*out++ = "0123456789abcdef"[byte >> 4];
	*out++ = "0123456789abcdef"[byte & 15];
	return out;
}

static char *escape(const char *text, bool spaces_too)
{
	const unsigned char *in = (const unsigned char *)text;
	char *safe = xreallocarray(NULL, strlen(text) + 1, 4), *out = safe;

	while (*in) {
		uint32_t code;
		size_t length = decode_utf8(in, &code);

		if (!length || is_control(code) || (spaces_too && is_space(code))) {
			out = put_hex(stpcpy(out, "\\x"), *in++);
			continue;
		}
		while (length--)
			*out++ = *in++;
	}
	*out = '\0';
	return safe;
}

char *safe_text(const char *text)
{
	return escape(text, false);
}

char *safe_word(const char *text)
{
	return escape(text, true);
}

char *hex_string(const void *bytes, size_t size)
{
	char *hex = xcalloc(size + 1, 2);

	for (size_t i = 0; i < size; i++)
		put_hex(hex + 2 * i, ((const unsigned char *)bytes)[i]);
	return hex;
}

void append(char **string, const char *format, ...)
{
	size_t length = *string ? strlen(*string) : 0;
	va_list args;
	char *tail;

	va_start(args, format);
	tail = xvasprintf(format, args);
	va_end(args);
	*string = xreallocarray(*string, length + strlen(tail) + 1, 1);
	strcpy(*string + length, tail);
	free(tail);
}

void append_word(char **string, const char *word)
{
	const char *quote = !*word || strpbrk(word, " \t\n'\"\\$`;&|<>()*?[#~!{") ? "'" : "";

	append(string, " %s", quote);
	for (size_t length; *word; word += length ?: 1) {
		length = strcspn(word, "'");
		append(string, "%.*s%s", (int)length, word, length ? "" : "'\\''");
	}
	append(string, "%s", quote);
}
