/* The table that the mpi module exports as `be_transport_plugin`. */
#ifndef BE_THREADS_TRANSPORT_H
#define BE_THREADS_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>

enum { BE_TRANSPORT_ABI = 1 };

/* What came from one rank in a round. */
typedef struct be_parcel {
    int tag;
    size_t size;
} be_parcel;

/* Says where a parcel should go. NULL throws it away. */
typedef void *be_address_fn(size_t rank, be_parcel parcel, void *user);

/* One thread at a time may call these. A function that fails returns its cause, and else NULL. */
typedef struct be_transport {
    unsigned abi;
    const char *(*start)(size_t *rank, size_t *ranks);
    /* Sends a parcel to every other rank, and waits for one from each. */
    const char *(*round)(be_parcel parcel, const void *bytes, be_address_fn *address, void *user);
    /* False if the program started MPI itself, and so will end it. */
    bool (*is_ours)(void);
    void (*finish)(void);
} be_transport;

#endif
