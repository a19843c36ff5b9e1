// Runs seeds in child processes, so that a crash or a hang names its seed as a violation does.
#include "level.h"
#include "market.h"
#include "watchers.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { JOBS_MAX = 64, SEED_CPU_SECONDS_MAX = 60, PROGRESS_OPERATIONS = 5000000 };

static const char usage[] =
    "usage: detent_sim [--seed FIRST] [--seeds COUNT | --operations COUNT] [--jobs COUNT]\n"
    "                  [--levels | --views] [--trace] [--twice] [--thorough]\n"
    "  --levels    play only each seed's levels, and not its random worlds\n"
    "  --views     play only each seed's walk among views\n"
    "  --trace     print every call, answer, push, event and fault\n"
    "  --twice     run each seed again, and fail unless the service says the same\n"
    "  --thorough  fail unless every operation, outcome, reason and fault has come up\n";

typedef struct plan {
    int64_t seed, seeds, operations, jobs;
    bool only_levels, only_views, twice, thorough;
} plan;

typedef struct worker {
    int64_t seed;
    tallies tally;
} worker;

typedef struct shared {
    atomic_llong seeds_begun, operations;
    atomic_bool has_failed, is_interrupted;
    worker workers[JOBS_MAX];
} shared;

static shared *all;

// The seeds under way are finished, and what has run is reported.
static void interrupt(int number) {
    (void)number;
    all->is_interrupted = true;
}

static bool read_plan(int argc, char **argv, plan *out) {
    const char *names[] = {"--seed",  "--seeds", "--operations", "--jobs",    "--levels",
                           "--views", "--trace", "--twice",      "--thorough"};
    int64_t *numbers[] = {&out->seed, &out->seeds, &out->operations, &out->jobs};
    bool *switches[] = {&out->only_levels, &out->only_views, &is_tracing, &out->twice,
                        &out->thorough};
    for (int i = 1; i < argc; i++) {
        size_t flag = 0;
        while (flag < DT_COUNT(names) && strcmp(argv[i], names[flag]) != 0) {
            flag++;
        }
        char *end = NULL;
        if (flag < DT_COUNT(numbers) && i + 1 < argc) {
            *numbers[flag] = strtoll(argv[++i], &end, 10);
            if (*end || *numbers[flag] < 1) {
                return false;
            }
        } else if (flag >= DT_COUNT(numbers) && flag < DT_COUNT(names)) {
            *switches[flag - DT_COUNT(numbers)] = true;
        } else {
            return false;
        }
    }
    return out->jobs <= JOBS_MAX;
}

static uint64_t run(const plan *todo, int64_t seed) {
    if (todo->only_views) {
        return walk_among_views((uint64_t)seed);
    }
    uint64_t digest = play_level((uint64_t)seed);
    digest += play_market((uint64_t)seed);
    if (!todo->only_levels) {
        digest += walk_among_views((uint64_t)seed);
        digest += run_seed((uint64_t)seed);
    }
    return digest;
}

static void work(const plan *todo, worker *own) {
    tally = &own->tally;
    while (!all->has_failed && !all->is_interrupted &&
           (!todo->operations || all->operations < todo->operations)) {
        int64_t index = atomic_fetch_add(&all->seeds_begun, 1);
        if (!todo->operations && index >= todo->seeds) {
            return;
        }
        own->seed = todo->seed + index;
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = SEED_CPU_SECONDS_MAX}, NULL);
        int64_t before = tally->operations;
        uint64_t digest = run(todo, own->seed);
        CHECK(!todo->twice || run(todo, own->seed) == digest, "a seed replays exactly",
              "the second run differs");
        int64_t added = tally->operations - before;
        int64_t total = atomic_fetch_add(&all->operations, added) + added;
        if (total % PROGRESS_OPERATIONS < added) {
            (void)fprintf(stderr, "%" PRId64 " operations\n", total);
        }
    }
}

static bool run_workers(const plan *todo, const char *program) {
    pid_t children[JOBS_MAX];
    for (int64_t i = 0; i < todo->jobs; i++) {
        CHECK((children[i] = fork()) >= 0, "simulator", "it cannot fork");
        if (!children[i]) {
            work(todo, &all->workers[i]);
            exit(0);
        }
    }
    int status;
    for (pid_t child; (child = wait(&status)) > 0;) {
        for (int64_t i = 0; status && i < todo->jobs; i++) {
            if (children[i] == child) {
                all->has_failed = true;
                (void)fprintf(stderr, "FAILED (%s). To replay: %s --seed %" PRId64 "%s --trace\n",
                              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see above",
                              program, all->workers[i].seed,
                              todo->only_levels  ? " --levels"
                              : todo->only_views ? " --views"
                                                 : "");
            }
        }
    }
    return !all->has_failed;
}

static int count_missing(const int64_t *counts, const dt_names *names) {
    int missing = 0;
    for (int i = 0; i < names->count; i++) {
        if (!counts[i] && *dt_name(names, i)) {
            printf("never came up: %s\n", dt_name(names, i));
            missing++;
        }
    }
    return missing;
}

// Returns how many things never came up.
static int report(void) {
    tallies sum = {0};
    for (size_t i = 0; i < JOBS_MAX; i++) {
        for (size_t j = 0; j < sizeof sum / sizeof(int64_t); j++) {
            ((int64_t *)&sum)[j] += ((const int64_t *)&all->workers[i].tally)[j];
        }
    }
    int missing = 0;
#define REPORT(name) \
    printf("%-24s%12" PRId64 "\n", #name, sum.name); \
    missing += !sum.name;
    TALLIES(REPORT)
    sum.reasons[DT_REASON_QUEUE_FULL]++; // It is only ever a cause.
    // The simulator's disk keeps no levels. rollouts.c has these, on the memory store.
    for (int op = DT_OP_PUT_LEVEL; op <= DT_OP_CATCH_UP; op++) {
        sum.ops[op]++;
    }
    return missing + count_missing(sum.ops, &dt_op_names) +
           count_missing(sum.outcomes, &dt_outcome_names) +
           count_missing(sum.reasons, &dt_reason_names);
}

int main(int argc, char **argv) {
    plan todo = {.seed = 1, .seeds = 1, .jobs = 1};
    if (!read_plan(argc, argv, &todo)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    all = mmap(NULL, sizeof *all, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(all != MAP_FAILED, "simulator", "out of memory");
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    time_t start = time(NULL);
    if (!run_workers(&todo, argv[0])) {
        return 1;
    }
    int missing = report();
    printf("No violation, in %lld s.\n", (long long)(time(NULL) - start));
    return all->is_interrupted || (todo.thorough && missing);
}
