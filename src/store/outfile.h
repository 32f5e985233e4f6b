/* The public form of an output, which is written through stdio. */
#ifndef BE_STORE_OUTFILE_H
#define BE_STORE_OUTFILE_H

#include "store/output.h"

#include <besteffort/files.h>

/* The output under the stream, once it has been given all that the stream holds. */
be_output *be_outfile_output(be_outfile *file);

#endif
