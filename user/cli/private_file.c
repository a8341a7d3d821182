// SPDX-License-Identifier: GPL-2.0
/* Gathers a command's output in memory, and then writes it in one step. */
#include "cli/private_file.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/outfile.h"

FILE *private_file_open(struct private_file *file)
{
	*file = (struct private_file){};
	file->stream = open_memstream(&file->data, &file->size);
	if (!file->stream)
		out_of_memory();
	return file->stream;
}

struct error *private_file_close(struct private_file *file, const char *path, struct error *err)
{
	bool failed = ferror(file->stream);

	if (fclose(file->stream) || failed)
		out_of_memory();
	if (!err)
		err = outfile_write(path,
				    &(struct contents){ .data = file->data, .size = file->size });
	free(file->data);
	return err;
}
