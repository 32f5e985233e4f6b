/* Rounds of messages between all ranks, through MPI.
 *
 * They go point to point and not through a collective. That is one hop, and a rank that has failed
 * can say so in place of whatever the others expect, without knowing its size. */
#include "threads/transport.h"

#include <limits.h>
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum { POLLS_BEFORE_YIELDING = 50, POLLS_BEFORE_SLEEPING = 20000, NAP_NANOSECONDS = 200000 };

static MPI_Comm world;
static int own_rank, rank_count, was_started_by_program;
static MPI_Request *requests; /* A send to each rank, and then a receive from each. */
static MPI_Status *outcomes;
static bool *has_come;

static const char *explain(int code) {
    static char text[MPI_MAX_ERROR_STRING];
    int length;
    return MPI_Error_string(code, text, &length) == MPI_SUCCESS ? text : "MPI failed";
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        int code_ = (call);                                                                        \
        if (code_ != MPI_SUCCESS)                                                                  \
            return explain(code_);                                                                 \
    } while (0)

static const char *start(size_t *rank, size_t *ranks) {
    int level;
    TRY(MPI_Initialized(&was_started_by_program));
    TRY(was_started_by_program ? MPI_Query_thread(&level)
                               : MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level));
    if (level < MPI_THREAD_SERIALIZED)
        return "MPI was started without MPI_THREAD_SERIALIZED";
    TRY(MPI_Comm_dup(MPI_COMM_WORLD, &world));
    TRY(MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN));
    TRY(MPI_Comm_rank(world, &own_rank));
    TRY(MPI_Comm_size(world, &rank_count));
    *rank = (size_t)own_rank;
    *ranks = (size_t)rank_count;
    requests = calloc(2 * *ranks, sizeof(MPI_Request));
    outcomes = calloc(2 * *ranks, sizeof *outcomes);
    has_come = calloc(*ranks, sizeof *has_come);
    return requests && outcomes && has_come ? NULL : "out of memory";
}

static const char *discard(MPI_Message *message, int size) {
    void *bin = malloc((size_t)size + 1);
    if (!bin)
        return "out of memory";
    int code = MPI_Mrecv(bin, size, MPI_BYTE, message, MPI_STATUS_IGNORE);
    free(bin);
    return code == MPI_SUCCESS ? NULL : explain(code);
}

/* Starts to receive a rank's parcel, if it has come. */
static const char *look_for(int rank, be_address_fn *address, void *user) {
    int found, size;
    MPI_Message message;
    MPI_Status status;
    TRY(MPI_Improbe(rank, MPI_ANY_TAG, world, &found, &message, &status));
    if (!found)
        return NULL;
    has_come[rank] = true;
    TRY(MPI_Get_count(&status, MPI_BYTE, &size));
    void *place = address((size_t)rank, (be_parcel){status.MPI_TAG, (size_t)size}, user);
    if (!place)
        return discard(&message, size);
    TRY(MPI_Imrecv(place, size, MPI_BYTE, &message, &requests[rank_count + rank]));
    return NULL;
}

/* MPI's own waits spin, which starves the awaited rank when ranks outnumber cores. */
static void be_patient(size_t polls) {
    if (polls > POLLS_BEFORE_SLEEPING)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    else if (polls > POLLS_BEFORE_YIELDING)
        sched_yield();
}

static const char *run_round(be_parcel parcel, const void *bytes, be_address_fn *address,
                             void *user) {
    if (parcel.size > INT_MAX)
        return "a message is over 2 GiB; use a smaller --batch";
    for (int step = 0; step < rank_count; step++) {
        int rank = (own_rank + step) % rank_count;
        requests[rank] = requests[rank_count + rank] = MPI_REQUEST_NULL;
        has_come[rank] = step == 0;
        if (step > 0)
            TRY(MPI_Isend(bytes, (int)parcel.size, MPI_BYTE, rank, parcel.tag, world,
                          &requests[rank]));
    }
    for (size_t polls = 0;; be_patient(polls++)) {
        int is_done = true;
        for (int rank = 0; rank < rank_count; rank++) {
            const char *fault = has_come[rank] ? NULL : look_for(rank, address, user);
            if (fault)
                return fault;
            is_done &= has_come[rank];
        }
        if (is_done)
            TRY(MPI_Testall(2 * rank_count, requests, &is_done, outcomes));
        if (is_done)
            return NULL;
    }
}

static bool is_ours(void) {
    return !was_started_by_program;
}

static void finish(void) {
    MPI_Comm_free(&world);
    MPI_Finalize();
}

__attribute__((visibility("default")))
const be_transport be_transport_plugin = {BE_TRANSPORT_ABI, start, run_round, is_ours, finish};
