// SPDX-License-Identifier: GPL-2.0
/* Asks bpf(2) where each program's code is. Unlike /proc/kallsyms, it gives sizes. */
#include "capture/bpf.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/bpf.h>

#include "base/alloc.h"
#include "base/text.h"

/* The kernel's limit on the functions of one program. */
#define MAX_FUNCTIONS 256

static void describe(int fd, struct event *code, event_handler *handler, void *context)
{
	uint8_t tags[MAX_FUNCTIONS][BPF_TAG_SIZE];
	uint64_t starts[MAX_FUNCTIONS];
	uint32_t sizes[MAX_FUNCTIONS];
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_func_lens = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)sizes,
		.nr_prog_tags = MAX_FUNCTIONS,
		.prog_tags = (uintptr_t)tags,
	};
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	request.info.bpf_fd = fd;
	request.info.info_len = sizeof(info);
	request.info.info = (uintptr_t)&info;
	if (syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof(request)) ||
	    !info.jited_prog_len || !info.jited_ksyms || !info.jited_func_lens)
		return;
	for (uint32_t i = 0; i < MIN(info.nr_jited_ksyms, MAX_FUNCTIONS); i++) {
		char *tag = hex_string(tags[i], BPF_TAG_SIZE);
		char *name = xasprintf("bpf_prog_%s%s%s", tag, !i && *info.name ? "_" : "",
				       i ? "" : info.name);

		code->start = starts[i];
		code->size = sizes[i];
		code->name = name;
		handler(context, code);
		free(name);
		free(tag);
	}
}

void bpf_scan_programs(uint64_t time, event_handler *handler, void *context)
{
	struct event code = { .type = EVENT_CODE_FOUND, .time = time };
	union bpf_attr request;

	for (uint32_t id = 0;;) {
		int fd;

		memset(&request, 0, sizeof(request));
		request.start_id = id;
		if (syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &request, sizeof(request)))
			return;
		id = request.next_id;
		memset(&request, 0, sizeof(request));
		request.prog_id = id;
		fd = syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &request, sizeof(request));
		if (fd >= 0) {
			describe(fd, &code, handler, context);
			close(fd);
		}
	}
}
