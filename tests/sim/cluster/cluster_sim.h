// Several nodes in one thread: the real host, API and cluster, on a database, links and clocks of
// the simulator's own.
#ifndef SIM_CLUSTER_SIM_H
#define SIM_CLUSTER_SIM_H

#include "../json.h"
#include "cluster/cluster.h"

enum { NODES = 3, CLUSTER_WORLDS = 12, LEASE_MS = 6000 };

// How a node gets on with the database.
typedef enum reach {
    REACH_WHOLE,
    REACH_SILENT, // Its statements hang, and the database still has its session.
    REACH_ENDED,  // They hang, and the database has closed its session.
    REACH_MUTE,   // They are carried out, and their answers are lost.
} reach;

// One machine, with the process that is running on it, if any.
typedef struct machine {
    dt_platform platform;
    dt_store store;
    dt_host *host;
    dt_api *api;
    dt_cluster *cluster;
    struct dt_peers *peers;
    int64_t node_id;
    int64_t clock_offset_us, clock_permille;
    int64_t wake_ms, paused_until_ms;
    bool is_stopping, is_dying;
    bool is_unplugged; // While it has no process, it refuses no connection either.
    bool is_cut_from[NODES];
    reach reach;
    dt_list posted;
    dt_task *task; // The store thread's.
    bool is_task_worked;
    int64_t task_due_ms;
} machine;

typedef struct cluster_counts {
    int64_t presses, reads, pushes, unavailable, evictions, takeovers, gifts, relays, rows_followed;
} cluster_counts;

extern machine machines[NODES];
extern int64_t true_ms; // The database's clock too.
extern int slowest_ms;  // The longest that a message takes.
extern cluster_counts counts;

static inline int number_of(const machine *m) {
    return (int)(m - machines);
}

static inline bool is_running(const machine *m) {
    return m->host && true_ms >= m->paused_until_ms;
}

// machines.c

void open_machines(void);
void close_machines(void);
// It may fail, as when the database is out of reach.
void start_node(machine *m);
void stop_node(machine *m);
void kill_node(machine *m);
void run_machines(void);
int64_t clock_ms_of(const machine *m);
// Makes the call as the product, and has the node step.
void call_node(machine *m, dt_call *call);

// database.c

void connect_to_database(machine *m);
void end_session(const machine *m);
// NULL if it has none that is running.
machine *owner_of(int world);
void free_database(void);

// links.c

// Whether anything arrived.
bool carry_messages(machine *m);

// callers.c

dt_bytes name_of_world(int world);
void create_worlds(void);
// With `asks`, they begin new calls. They always finish the old.
void run_callers(bool asks);
bool are_callers_done(void);
// Once all is calm.
void check_outcome(bool were_moves_planned);
void free_callers(void);

#endif
