// Takes NAME=VALUE arguments. Prints `ready` once everybody has joined, and its figures as JSON
// once every press has been answered and delivered. SIGINT ends the measurement early.
#include "load.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

// A few at a time, so that a large audience does not delay the reading of an answer.
enum { PRESSERS_PER_TURN = 64, SUBSCRIBERS_PER_TURN = 16, WAIT_NS_MAX = 10000000 };

load_plan plan = {.group = 100, .connections = 64, .worlds = 1, .doors = 10000, .measure_ms = 2000};
load_tally tally;

static const struct {
    const char *name;
    int64_t *value;
    const char *help;
} arguments[] = {
    {"port", &plan.port, "The server's port on 127.0.0.1."},
    {"pid", &plan.pid, "The server's process, for its CPU time."},
    {"otherPid", &plan.other_pid, "A second process whose CPU time counts."},
    {"baseline", &plan.baseline, "1 if the server is a baseline."},
    {"way", &plan.way, "0 REST, 1 batches, 2 pipelined over sockets."},
    {"group", &plan.group, "Presses in a batch, or in one write to a socket."},
    {"connections", &plan.connections, "Connections that press."},
    {"rate", &plan.rate, "Presses a second; 0 is as many as are answered."},
    {"presses", &plan.presses, "Stop after this many."},
    {"worlds", &plan.worlds, "The worlds are w0, w1 and so on."},
    {"doors", &plan.doors, "The doors of each are d0, d1 and so on."},
    {"subscribers", &plan.subscribers, "In each world."},
    {"binary", &plan.binary, "1 for the binary stream."},
    {"firstHandle", &plan.first_handle, "The handle of d0, which the others follow."},
    {"lagMs", &plan.lag_ms, "Hold presses back while a subscriber is this far behind."},
    {"requestIds", &plan.request_ids, "1 to give each press an id."},
    {"warmMs", &plan.warm_ms, "How long to press before measuring."},
    {"measureMs", &plan.measure_ms, "How long to measure."},
};

static int pressers, audience;
static volatile sig_atomic_t is_interrupted;

static void interrupt(int number) {
    (void)number;
    is_interrupted = 1;
}

static bool read_argument(const char *argument) {
    dt_bytes value = dt_string(argument);
    if (dt_text_skip(&value, DT_LITERAL("key="))) {
        plan.key = value.data;
        return true;
    }
    if (dt_text_skip(&value, DT_LITERAL("after="))) {
        plan.after = value.data;
        return true;
    }
    if (dt_text_skip(&value, DT_LITERAL("tokens="))) {
        plan.tokens = value.data;
        return true;
    }
    dt_bytes name = dt_text_take(&value, '=');
    for (size_t i = 0; i < DT_COUNT(arguments); i++) {
        if (dt_bytes_equal(name, dt_string(arguments[i].name)) && value.size && value.size < 10) {
            *arguments[i].value = take_number(&value);
            return !value.size;
        }
    }
    return false;
}

static void read_arguments(int argc, char **argv) {
    bool ok = true;
    for (int i = 1; i < argc; i++) {
        ok = ok && read_argument(argv[i]);
    }
    if (ok && plan.port && plan.worlds && plan.doors && plan.group) {
        return;
    }
    for (size_t i = 0; i < DT_COUNT(arguments); i++) {
        fprintf(stderr, "%12s=N  %s\n", arguments[i].name, arguments[i].help);
    }
    fail("Also key=KEY, after=CURSOR to join with no snapshot, and tokens=FILE, which has one for "
         "each subscriber.");
}

static void read_audience(void) {
    struct epoll_event events[SUBSCRIBERS_PER_TURN];
    int count = epoll_wait(audience, events, SUBSCRIBERS_PER_TURN, 0);
    for (int i = 0; i < count; i++) {
        subscriber_read(events[i].data.ptr);
    }
}

static void take_turn(int64_t wait_ns) {
    struct epoll_event events[PRESSERS_PER_TURN];
    struct timespec wait = {.tv_nsec = wait_ns < WAIT_NS_MAX ? wait_ns : WAIT_NS_MAX};
    int count = epoll_pwait2(pressers, events, PRESSERS_PER_TURN, &wait, NULL);
    if (count < 0 && errno != EINTR) {
        fail("cannot wait: %s", strerror(errno));
    }
    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr) {
            presser_read(events[i].data.ptr);
        } else {
            read_audience();
        }
    }
}

static bool is_unfinished(void) {
    return tally.answered < tally.sent || !audience_has_everything();
}

static void wait_while(bool (*condition)(void), const char *complaint) {
    for (int64_t deadline = now_ns() + PATIENCE_MS * 1000000LL; condition();) {
        if (now_ns() > deadline) {
            fail("%s: %lld presses, %lld answers, %lld changes delivered", complaint,
                 (long long)tally.sent, (long long)tally.answered, (long long)tally.delivered);
        }
        take_turn(WAIT_NS_MAX);
    }
}

static void press_for(int64_t duration_ms) {
    int64_t now = now_ns(), end = now + duration_ms * 1000000;
    for (; now < end && !is_interrupted; now = now_ns()) {
        if (plan.presses && tally.answered >= plan.presses) {
            break;
        }
        int64_t due = pressers_send(now);
        take_turn((due ? due : end) - now);
    }
}

static double cpu_seconds(int64_t pid) {
    clockid_t clock;
    struct timespec used = {0};
    if (pid && (clock_getcpuclockid((pid_t)pid, &clock) || clock_gettime(clock, &used))) {
        fail("cannot read the CPU time of process %lld", (long long)pid);
    }
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

typedef struct reading {
    double seconds, server_seconds, load_seconds;
    int64_t answered, delivered, pushed_bytes;
} reading;

static reading take_reading(void) {
    return (reading){(double)now_ns() / 1e9, cpu_seconds(plan.pid) + cpu_seconds(plan.other_pid),
                     cpu_seconds(getpid()),  tally.answered,
                     tally.delivered,        tally.pushed_bytes};
}

// The upper edge of the step in which the share is reached.
static double percentile_ms(const histogram *h, double share) {
    int64_t total = 0, below = 0;
    for (size_t i = 0; i < DT_COUNT(h->counts); i++) {
        total += h->counts[i];
    }
    for (size_t i = HISTOGRAM_STEPS; total && i < DT_COUNT(h->counts); i++) {
        below += h->counts[i];
        if ((double)below >= share * (double)total) {
            size_t steps = HISTOGRAM_STEPS + i % HISTOGRAM_STEPS + 1;
            return (double)(steps << (i / HISTOGRAM_STEPS - 1)) / 1e6;
        }
    }
    return 0;
}

static void report(reading first, reading last) {
    printf("{\"seconds\":%g,\"serverSeconds\":%g,\"loadSeconds\":%g,\"presses\":%lld,"
           "\"delivered\":%lld,\"pushedBytes\":%lld,\"answerP50\":%g,\"answerP99\":%g,"
           "\"answerMax\":%g,\"pushP50\":%g,\"pushP99\":%g}\n",
           last.seconds - first.seconds, last.server_seconds - first.server_seconds,
           last.load_seconds - first.load_seconds, (long long)(last.answered - first.answered),
           (long long)(last.delivered - first.delivered),
           (long long)(last.pushed_bytes - first.pushed_bytes),
           percentile_ms(&tally.answer_ns, 0.5), percentile_ms(&tally.answer_ns, 0.99),
           percentile_ms(&tally.answer_ns, 1), percentile_ms(&tally.push_ns, 0.5),
           percentile_ms(&tally.push_ns, 0.99));
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    pressers = epoll_create1(0);
    audience = epoll_create1(0);
    if (epoll_ctl(pressers, EPOLL_CTL_ADD, audience, &(struct epoll_event){EPOLLIN}) ||
        prctl(PR_SET_TIMERSLACK, 1UL) || signal(SIGINT, interrupt) == SIG_ERR) {
        fail("cannot start: %s", strerror(errno));
    }
    audience_open(audience);
    wait_while(audience_join, "not everybody could join");
    pressers_open(pressers);
    puts("ready");
    fflush(stdout);

    press_for(plan.warm_ms);
    memset(&tally.answer_ns, 0, sizeof tally.answer_ns);
    memset(&tally.push_ns, 0, sizeof tally.push_ns);
    reading first = take_reading();
    press_for(plan.measure_ms);
    reading last = take_reading();
    wait_while(is_unfinished, "something is missing");
    report(first, last);
    return 0;
}
