/* The public form of an output, which is written through stdio. */
#ifndef BE_STORE_OUTFILE_H
#define BE_STORE_OUTFILE_H

#include "store/output.h"

#include <besteffort/files.h>

/* Gives the output under the stream, once it has been given all that the stream holds. */
be_status be_outfile_output(be_outfile *file, be_output **output);

#endif
