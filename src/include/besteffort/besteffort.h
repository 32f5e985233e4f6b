/* The whole public interface, but for main.h. status.h states the rules that all of it follows. */
#ifndef BESTEFFORT_BESTEFFORT_H
#define BESTEFFORT_BESTEFFORT_H

#include <besteffort/arguments.h>
#include <besteffort/batch.h>
#include <besteffort/corpus.h>
#include <besteffort/dataset.h>
#include <besteffort/eyes.h>
#include <besteffort/features.h>
#include <besteffort/files.h>
#include <besteffort/glvq.h>
#include <besteffort/image.h>
#include <besteffort/info.h>
#include <besteffort/queries.h>
#include <besteffort/ranks.h>
#include <besteffort/rerank.h>
#include <besteffort/run.h>
#include <besteffort/samples.h>
#include <besteffort/ssi.h>
#include <besteffort/study.h>
#include <besteffort/texture.h>
#include <besteffort/training_data.h>
#include <besteffort/vector.h>

#endif
