/* Checks a device's kernels against the CPU, times them, and sweeps the threads. Its report is
 * Markdown. It runs commands, as a user would, on a machine that may have no other tools. */
#include "base/clock.h"
#include "base/hash.h"
#include "inputs.h"

#include <besteffort/team.h>

#include <err.h>
#include <ftw.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define FIVE "--features asm,contrast,correlation,homogeneity,entropy --offset 1,0"

/* Each part stops at its time, counted from the start, so the whole ends within eight minutes. */
enum {
    CHECKS_END = 120,
    DEVICE_END = 250,
    SWEEP_END = 450,
    LONGEST_RUN = 40,
    ROUNDS = 3,
    MOST_COUNTS = 16
};

static FILE *report;
static double start;
static bool is_quick, has_failed;

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    FILE *files[] = {report, stdout};
    for (size_t i = 0; i < 2; i++) {
        va_list arguments;
        va_start(arguments, format);
        vfprintf(files[i], format, arguments);
        va_end(arguments);
        fflush(files[i]);
    }
}

static void quote(const char *path, const char *prefix, size_t most_lines) {
    char line[1024];
    FILE *file = fopen(path, "re");
    while (file && most_lines > 0 && fgets(line, sizeof line, file)) {
        if (strncmp(line, prefix, strlen(prefix)) == 0) {
            say("    %s", line);
            most_lines--;
        }
    }
    if (file)
        fclose(file);
}

/* Its seconds, or NaN if it failed or had no time. Its standard output goes to the file `out`. */
__attribute__((format(printf, 2, 3))) static double run(double end, const char *format, ...) {
    char words[512], line[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "exec %s >out 2>errors", words);
    double began = be_now(), left = fmin(start + end - began, LONGEST_RUN);
    if (left < 1)
        return NAN;
    pid_t child = fork();
    if (child == 0) {
        alarm((unsigned)left);
        execl("/bin/sh", "sh", "-c", line, NULL);
        _exit(127);
    }
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(1, "cannot run a command");
    if (status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)) {
        has_failed = true;
        say("\n\n**Failed:** `%s`\n\n", words);
        quote("errors", "", 8);
    }
    return status == 0 ? be_now() - began : NAN;
}

static double fact(const char *key) {
    json_t *facts = json_load_file("out", 0, NULL), *found = json_object_get(facts, key);
    double value = found ? json_number_value(found) : NAN;
    json_decref(facts);
    return value;
}

static void say_cell(double value, int decimals) {
    if (isnan(value))
        say(" not run |");
    else
        say(" %.*f |", decimals, value);
}

/* A header of .npy is whole words, which compare as equal. */
static bool are_close(float tolerance) {
    FILE *a = fopen("cpu.npy", "re"), *b = fopen("device.npy", "re");
    bool agree = a && b;
    for (float x, y; agree && fread(&x, sizeof x, 1, a) == 1;)
        agree = fread(&y, sizeof y, 1, b) == 1 &&
                (x == y || (isnan(x) && isnan(y)) || fabsf(x - y) <= tolerance * (1 + fabsf(x)));
    agree = agree && getc(b) == EOF;
    if (a)
        fclose(a);
    if (b)
        fclose(b);
    return agree;
}

static void check_kernels(void) {
    static const struct {
        const char *words;
        float tolerance;
    } CHECKS[] = {
        {"features color small.ppm --counts --bins 4 -o", 0},
        {"texture small.pgm --features all --nodata 77 -o", 1e-6F},
        {"features color small.ppm --counts --bins 40 -o", 0},
        {"features texture small.pgm --levels 64 -o", 0},
        {"features gradient small.ppm -o", 1e-4F},
        {"texture small.pgm --window 9 --levels 256 --directed -o", 1e-6F},
        {"texture small.pgm --window 40 --levels 128 " FIVE " -o", 0},
        {"rerank few.npy --input features --method none --distances", 0},
        {"rerank many.npy --input features --method none --top 50 --distances", 0},
        {"rerank few.npy --input features --method rlsim --distances", 1e-5F},
        {"rerank few.npy --input features --method rlsim --measure kendall --top 60 --distances",
         1e-5F},
        {"rerank few.npy --input features --method contextual --distances", 1e-5F},
        {"rerank few.npy --input features --method spaces --distances", 1e-5F},
        {"rerank long.npy --input features --method rlsim --iterations 1 --lambda 20 -o", 0},
    };
    write_image("small.pgm", 150, 1);
    write_image("small.ppm", 150, 3);
    write_features("few.npy", 200, 83);
    write_features("many.npy", 4100, 70);
    write_features("long.npy", 2100, 2);
    say("\n## Kernels against the CPU\n\n| Command | Result |\n|---|---|\n");
    for (size_t i = 0; i < (is_quick ? 2 : LENGTH(CHECKS)); i++) {
        double seconds = run(CHECKS_END, "besteffort %s cpu.npy --device cpu", CHECKS[i].words);
        seconds +=
            run(CHECKS_END, "besteffort %s device.npy --device opencl --json", CHECKS[i].words);
        bool agree = !isnan(seconds) && are_close(CHECKS[i].tolerance);
        has_failed |= !agree;
        say("| `%s` | %s |\n", CHECKS[i].words,
            agree && isnan(fact("kernel_seconds"))
                ? "**not checked**: the device left it to the CPU"
            : agree          ? "agrees"
            : isnan(seconds) ? "**not run**"
                             : "**DIFFERS**");
    }
}

static void time_device(void) {
    static const char *const JOBS[] = {
        "texture large.pgm --window 15 " FIVE " -o maps.npy",
        "features color large.ppm -o counts.npy",
        "features texture large.pgm -o counts.npy",
        "rerank long.npy --input features --method rlsim -o lists.npy",
        "rerank long.npy --input features --method contextual -o lists.npy",
        "rerank long.npy --input features --method spaces -o lists.npy",
        "texture large.pgm --window 7 -o maps.npy",
        "texture large.pgm --window 15 --levels 256 " FIVE " -o maps.npy",
        "rerank large.npy --input features --top 200 -o lists.npy",
        "texture large.pgm --window 64 " FIVE " -o maps.npy",
    };
    static const char *const PARTS[] = {"host_seconds", "kernel_seconds", "transfer_seconds",
                                        "startup_seconds"};
    size_t side = is_quick ? 64 : 2048, items = is_quick ? 300 : 15000;
    write_image("large.pgm", side, 1);
    write_image("large.ppm", side, 3);
    write_features("large.npy", items, 784);
    say("\n## The device's speed\n\nMilliseconds in one run, against all of the CPU's cores. The "
        "images' side is %zu; "
        "long.npy is 2,100 x 2, and large.npy %zu x 784.\n\n"
        "| Command | CPU | Host | Kernels | Transfer | Start-up | MB moved | Speed-up, without "
        "start-up |\n"
        "|---|---|---|---|---|---|---|---|\n",
        side, items);
    for (size_t i = 0; i < LENGTH(JOBS); i++) {
        double cpu = 0 * run(DEVICE_END, "besteffort %s --device cpu --json", JOBS[i]);
        cpu += fact("compute_seconds");
        /* A quick run tries every command line, but has no time to compile every kernel. */
        double end = is_quick && i >= 2 ? 0 : DEVICE_END;
        double missing = 0 * run(end, "besteffort %s --device opencl --json", JOBS[i]);
        say("| `%s` |", JOBS[i]);
        say_cell(1000 * cpu, 1);
        for (size_t part = 0; part < LENGTH(PARTS); part++)
            say_cell(missing + 1000 * fact(PARTS[part]), 1);
        say_cell(missing + fact("transfer_bytes") / 1e6, 1);
        say_cell(missing + cpu / (fact("compute_seconds") + fact("transfer_seconds")), 2);
        say("\n");
    }
}

static uint64_t digest_of(const char *path) {
    char bytes[1 << 16];
    uint64_t digest = 0;
    FILE *file = fopen(path, "re");
    for (size_t size; file && (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        digest = XXH3_64bits_withSeed(bytes, size, digest);
    if (file)
        fclose(file);
    return digest;
}

/* The middle of three, or the mean of those that were run. */
static double middle_of(const double rounds[ROUNDS]) {
    double a = rounds[0], b = rounds[1], c = rounds[2];
    return isnan(b) ? a : isnan(c) ? (a + b) / 2 : fmax(fmin(a, b), fmin(fmax(a, b), c));
}

static void sweep_threads(void) {
    static const struct {
        const char *words, *result;
    } JOBS[] = {
        {"besteffort corpus build documents.jsonl --links links.tsv -o corpus", "corpus"},
        {"besteffort ssi train corpus --variant basic -o model", "model"},
        {"besteffort ssi train corpus --variant full --epochs 2 -o model", "model"},
        {"besteffort ssi train corpus --variant search -o model", "model"},
        {"besteffort glvq train samples.npy --labels labels.txt --prototypes 8 -o model", "model"},
        {"mf ratings.tsv ratings.tsv", "out"},
        {"svm points.svm", "out"},
        {"kmeans points.svm 20", "out"},
        {"skipgram sentences.txt --epochs 1", "out"},
        {"besteffort rerank samples.npy --input features --top 200 --device cpu -o lists.npy",
         "lists.npy"},
        {"besteffort texture large.pgm --device cpu -o maps.npy", "maps.npy"},
    };
    write_documents(is_quick ? 100 : 20000);
    write_features("samples.npy", is_quick ? 256 : 12000, 512);
    write_image("large.pgm", is_quick ? 64 : 2048, 1);
    size_t counts[MOST_COUNTS], count = 0, cpus = be_available_cpus();
    for (size_t threads = 1; threads < cpus && count + 1 < MOST_COUNTS; threads *= 2)
        counts[count++] = threads;
    counts[count++] = cpus;
    static double seconds[LENGTH(JOBS)][MOST_COUNTS][ROUNDS];
    uint64_t digests[LENGTH(JOBS)] = {0};
    bool differs[LENGTH(JOBS)] = {0};
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t job = 0; job < LENGTH(JOBS); job++) {
            for (size_t i = 0; i < count; i++) {
                double taken =
                    is_quick && round > 0
                        ? NAN
                        : run(SWEEP_END, "%s --threads %zu%s", JOBS[job].words, counts[i],
                              is_quick && strstr(JOBS[job].words, "train") ? " --epochs 1" : "");
                uint64_t digest = isnan(seconds[job][i][round] = taken)
                                      ? digests[job]
                                      : digest_of(JOBS[job].result);
                differs[job] |= digests[job] != 0 && digest != digests[job];
                digests[job] = digest;
            }
        }
    }
    say("\n## Threads\n\nWhole processes, as medians of up to %d interleaved rounds.\n\n| Command "
        "| Seconds on 1 |",
        ROUNDS);
    for (size_t i = 1; i < count; i++)
        say(" Speed on %zu |", counts[i]);
    say(" Bytes |\n|---|");
    for (size_t i = 0; i <= count; i++)
        say("---|");
    for (size_t job = 0; job < LENGTH(JOBS); job++) {
        say("\n| `%s` |", JOBS[job].words);
        say_cell(middle_of(seconds[job][0]), 2);
        for (size_t i = 1; i < count; i++)
            say_cell(middle_of(seconds[job][0]) / middle_of(seconds[job][i]), 2);
        say(" %s |", differs[job] ? "**DIFFER**" : digests[job] ? "same" : "not run");
        has_failed |= differs[job];
    }
    say("\n");
}

static bool describe_machine(void) {
    say("# besteffort on this machine\n\n");
    quote("/proc/cpuinfo", "model name", 1);
    run(CHECKS_END, "besteffort info");
    quote("out", "", 60);
    quote("errors", "", 4);
    run(CHECKS_END, "besteffort info --json");
    json_t *facts = json_load_file("out", 0, NULL);
    bool has_device = json_object_get(json_object_get(facts, "devices"), "opencl:0");
    json_decref(facts);
    return has_device;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int main(int count, char **words) {
    is_quick = count == 2 && strcmp(words[1], "--quick") == 0;
    if (count > 1 && !is_quick)
        errx(2, "the only option is --quick");
    char folder[] = "survey-XXXXXX";
    start = be_now();
    if (!(report = fopen("report.md", "we")) || !mkdtemp(folder) || chdir(folder) != 0)
        err(1, "cannot write in the working folder");
    if (describe_machine()) {
        check_kernels();
        time_device();
    } else {
        say("\nThere is no OpenCL driver, so no kernel was checked or timed.\n");
    }
    sweep_threads();
    say("\n%s It took %.0f s.\n", has_failed ? "**Something failed.**" : "Nothing failed.",
        be_now() - start);
    if (chdir("..") != 0 || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0 ||
        fclose(report) != 0)
        err(1, "cannot finish");
    return has_failed;
}
