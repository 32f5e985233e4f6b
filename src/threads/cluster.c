#include "threads/cluster.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/plugin.h"
#include "threads/affinity.h"
#include "threads/transport.h"

#include <besteffort/ranks.h>

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* Any other tag is the status of a failure, whose parcel is its message. */
enum { TAG_DATA = BE_OK, TAG_LEAVING = 1000 };

struct be_cluster {
    const be_transport *transport;
    size_t rank, size, cpus;
    unsigned char *votes;
    char (*messages)[BE_MESSAGE_SIZE]; /* One for each rank. */
    bool all_know;                     /* Of the latest failure. */
    bool is_closed;                    /* A rank has left. */
    bool is_broken;
    pid_t process;
};

static be_cluster job;
static pthread_mutex_t joining = PTHREAD_MUTEX_INITIALIZER;

typedef struct mail {
    be_cluster *cluster;
    unsigned char *bytes;
    const size_t *starts;
    size_t unit;
    size_t failed_rank; /* The lowest, or the cluster's size. */
    int failure;
    bool is_out_of_step;
} mail;

static size_t start_of(const mail *self, size_t rank) {
    return (self->starts ? self->starts[rank] : rank) * self->unit;
}

static void note_failure(mail *self, size_t rank, int tag) {
    self->cluster->is_closed |= tag == TAG_LEAVING;
    if (rank < self->failed_rank) {
        self->failed_rank = rank;
        self->failure = tag;
    }
}

static void *address(size_t rank, be_parcel parcel, void *user) {
    mail *self = user;
    if (parcel.tag != TAG_DATA) {
        note_failure(self, rank, parcel.tag);
        char *message = memset(self->cluster->messages[rank], 0, BE_MESSAGE_SIZE);
        return parcel.size < BE_MESSAGE_SIZE ? message : NULL;
    }
    bool fits = parcel.size == start_of(self, rank + 1) - start_of(self, rank);
    self->is_out_of_step |= !fits;
    return fits && self->bytes ? self->bytes + start_of(self, rank) : NULL;
}

static be_status check_process(const be_cluster *cluster) {
    return cluster->process == getpid()
               ? BE_OK
               : BE_FAIL(BE_ERROR_SYSTEM, "a forked child cannot use its parent's MPI job");
}

static be_status run_round(mail *self, be_parcel parcel, const void *bytes) {
    be_cluster *cluster = self->cluster;
    BE_TRY(check_process(cluster));
    if (cluster->is_closed || cluster->is_broken)
        return BE_FAIL(BE_ERROR_SYSTEM, "the MPI job has lost a rank");
    self->failed_rank = cluster->size;
    if (parcel.tag != TAG_DATA)
        note_failure(self, cluster->rank, parcel.tag);
    const char *fault = cluster->transport->round(parcel, bytes, address, self);
    cluster->is_broken = fault != NULL;
    cluster->all_know = fault || self->failed_rank < cluster->size;
    if (fault)
        return BE_FAIL(BE_ERROR_SYSTEM, "MPI: %s", fault);
    if (!cluster->all_know)
        return self->is_out_of_step
                   ? BE_FAIL(BE_ERROR_ARGUMENT, "the ranks do not make the same calls")
                   : BE_OK;
    if (self->failure == TAG_LEAVING)
        return BE_FAIL(BE_ERROR_SYSTEM, "rank %zu has left the job", self->failed_rank);
    const char *message =
        self->failed_rank == cluster->rank ? bytes : cluster->messages[self->failed_rank];
    return self->failed_rank == 0
               ? be_fail((be_status)self->failure, "%s", message)
               : be_fail((be_status)self->failure, "rank %zu: %s", self->failed_rank, message);
}

be_status be_cluster_gather(be_cluster *cluster, void *bytes, const size_t *starts, size_t unit) {
    if (!cluster)
        return BE_OK;
    mail self = {.cluster = cluster, .bytes = bytes, .starts = starts, .unit = bytes ? unit : 0};
    size_t first = start_of(&self, cluster->rank);
    return run_round(&self, (be_parcel){TAG_DATA, start_of(&self, cluster->rank + 1) - first},
                     bytes ? self.bytes + first : NULL);
}

be_status be_cluster_poll(be_cluster *cluster, const void *vote, size_t size, const void **votes) {
    *votes = cluster ? cluster->votes : vote;
    if (!cluster)
        return BE_OK;
    memcpy(cluster->votes + cluster->rank * size, vote, size);
    return be_cluster_gather(cluster, cluster->votes, NULL, size);
}

be_status be_cluster_share(be_cluster *cluster, be_status status) {
    if (!cluster || status == BE_OK || cluster->all_know)
        return status;
    const char *message = be_last_error();
    return run_round(&(mail){.cluster = cluster}, (be_parcel){(int)status, strlen(message)},
                     message);
}

be_status be_cluster_agree(be_cluster *cluster, be_status status) {
    return status == BE_OK ? be_cluster_gather(cluster, NULL, NULL, 0)
                           : be_cluster_share(cluster, status);
}

void be_cluster_recover(be_cluster *cluster) {
    if (cluster)
        cluster->all_know = false;
}

/* The launcher kills every rank once one exits without this, perhaps before rank 0 has said why. */
static void leave(void) {
    if (job.process != getpid())
        return;
    run_round(&(mail){.cluster = &job}, (be_parcel){TAG_LEAVING, 0}, "");
    if (!job.is_broken)
        job.transport->finish();
}

static be_status share_out_cpus(be_cluster *self) {
    struct {
        char machine[HOST_NAME_MAX + 1];
        cpu_set_t allowed;
    } place;
    memset(&place, 0, sizeof place);
    gethostname(place.machine, sizeof place.machine - 1);
    be_allowed_cpus(&place.allowed);
    uint64_t digest = XXH3_64bits(&place, sizeof place);
    const void *digests;
    BE_TRY(be_cluster_poll(self, &digest, sizeof digest, &digests));
    size_t sharers = 0;
    for (size_t rank = 0; rank < self->size; rank++)
        sharers += ((const uint64_t *)digests)[rank] == digest;
    self->cpus = be_max(1, be_available_cpus() / be_max(sharers, 1));
    return BE_OK;
}

static be_status load(const be_transport **transport) {
    const void *table;
    BE_TRY(be_plugin_load("mpi", "be_transport_plugin", BE_TRANSPORT_ABI, "libmpich-dev", &table));
    *transport = table;
    return BE_OK;
}

be_status be_cluster_probe(void) {
    const be_transport *transport;
    return load(&transport);
}

const char *be_launcher_sign(void) {
    /* The first that is set decides, as mpirun may itself run under srun. sbatch sets SLURM_NTASKS
     * for its one process, but only srun sets the size of a step. Some tell only a rank. */
    static const struct {
        const char *name;
        uint64_t when_alone;
    } SIGNS[] = {{"OMPI_COMM_WORLD_SIZE", 1}, {"MV2_COMM_WORLD_SIZE", 1}, {"PMI_SIZE", 1},
                 {"SLURM_STEP_NUM_TASKS", 1}, {"PMIX_RANK", 0},           {"SLURM_PROCID", 0}};
    for (size_t i = 0; i < BE_COUNT(SIGNS); i++) {
        const char *text = getenv(SIGNS[i].name);
        uint64_t value;
        if (text && be_parse_count(text, strlen(text), &value))
            return value > SIGNS[i].when_alone ? SIGNS[i].name : NULL;
    }
    return NULL;
}

/* A launcher that speaks another MPI's protocol leaves each process believing that it is alone. */
static be_status check_launcher(const be_cluster *self) {
    const char *sign = self->size == 1 ? be_launcher_sign() : NULL;
    if (!sign)
        return BE_OK;
    return BE_FAIL(BE_ERROR_SYSTEM,
                   "the launcher started several processes (%s=%s), but MPI sees only one; use "
                   "the launcher of the MPI that besteffort was built with, such as "
                   "mpirun.mpich or srun --mpi=pmi2",
                   sign, getenv(sign));
}

static be_status start(be_cluster *self) {
    if (self->transport && self->cpus == 0)
        return BE_FAIL(BE_ERROR_SYSTEM, "MPI has failed to start");
    if (self->transport)
        return check_process(self);
    BE_TRY(load(&self->transport));
    const char *fault = self->transport->start(&self->rank, &self->size);
    if (fault)
        return BE_FAIL(BE_ERROR_SYSTEM, "cannot start MPI: %s", fault);
    BE_TRY(BE_NEW(self->votes, self->size * BE_MOST_VOTE_BYTES));
    BE_TRY(BE_NEW(self->messages, self->size));
    self->process = getpid();
    if (self->transport->is_ours() && atexit(leave) != 0)
        return be_fail_memory();
    return share_out_cpus(self);
}

be_status be_cluster_join(be_cluster **cluster) {
    pthread_mutex_lock(&joining);
    be_status status = start(&job);
    pthread_mutex_unlock(&joining);
    if (status == BE_OK)
        status = check_launcher(&job);
    *cluster = status == BE_OK ? &job : NULL;
    be_cluster_recover(*cluster);
    return status;
}

size_t be_rank(void) {
    return job.rank;
}

size_t be_cluster_rank(const be_cluster *cluster) {
    return cluster ? cluster->rank : 0;
}

size_t be_cluster_size(const be_cluster *cluster) {
    return cluster ? cluster->size : 1;
}

size_t be_cluster_cpus(const be_cluster *cluster) {
    return cluster ? cluster->cpus : be_available_cpus();
}
