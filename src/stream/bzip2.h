/* The bzip2 layer of a stream, whose blocks idle threads can help to unpack. */
#ifndef BE_STREAM_BZIP2_H
#define BE_STREAM_BZIP2_H

#include "stream/stream.h"

#include <pthread.h>

typedef struct be_bzip2 be_bzip2;

/* Where a stream offers its blocks. Start from BE_BACKLOG_INIT; it must outlive the stream. */
typedef struct be_backlog {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    be_bzip2 *source;
    size_t helpers;
    bool is_reading;
} be_backlog;

#define BE_BACKLOG_INIT                                                                            \
    { .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

/* As be_stream_push. */
be_status be_stream_push_bzip2(be_stream **stream);

/* Does nothing unless the stream has a bzip2 layer and the backlog serves no other. */
void be_backlog_serve(be_backlog *backlog, be_stream *stream);

/* The thread that reads brackets its reading with this. */
void be_backlog_set_reading(be_backlog *backlog, bool is_reading);

/* Unpacks blocks for as long as another thread is reading; returns at once if none is. */
void be_backlog_help(be_backlog *backlog);

#endif
