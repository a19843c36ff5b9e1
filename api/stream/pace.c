#include "stream/pace.h"

#include <math.h>
#include <stdlib.h>

// What counts as one operation.
enum { OPERATION_ITEMS = 1000, OPERATION_BYTES = 256 * 1024 };

typedef struct pace {
    dt_node node;
    dt_link link;
    double paid_ms; // When the rate will have made up for all that it was given.
    dt_bytes payer;
} pace;

static uint64_t hash_of(const dt_account *account) {
    return dt_hash(account->payer, (uintptr_t)account->paces);
}

static pace *find(const dt_account *account) {
    return DT_TABLE_FIND(&account->paces->table, hash_of(account), account->payer, pace, node,
                         payer);
}

static pace *add(const dt_account *account) {
    pace *added = calloc(1, sizeof *added + account->payer.size);
    if (!added || !dt_table_insert(&account->paces->table, &added->node, hash_of(account))) {
        free(added);
        return NULL;
    }
    char *space = (char *)(added + 1);
    added->payer = dt_bytes_place(&space, account->payer);
    dt_list_append(&account->paces->list, &added->link);
    return added;
}

static double duration_ms(const dt_account *account, double operations) {
    return operations * 1000 / (double)account->limits->player_rate;
}

bool dt_account_is_overdrawn(const dt_account *account) {
    const pace *found = find(account);
    return found && found->paid_ms - (double)account->steady_ms >
                        duration_ms(account, (double)account->limits->player_burst);
}

// With no memory to note it in, it goes unpaid.
void dt_account_charge(const dt_account *account, size_t items, size_t bytes) {
    pace *own = find(account);
    if (own || (account->payer.size && (own = add(account)))) {
        double operations = fmax((double)items / OPERATION_ITEMS, (double)bytes / OPERATION_BYTES);
        own->paid_ms =
            fmax(own->paid_ms, (double)account->steady_ms) + duration_ms(account, operations);
    }
}

void dt_paces_sweep(dt_paces *paces, int64_t steady_ms) {
    DT_LIST_EACH_REMOVABLE (link, &paces->list) {
        pace *old = DT_CONTAINER(link, pace, link);
        if (old->paid_ms <= (double)steady_ms) {
            dt_list_remove(&paces->list, link);
            dt_table_remove(&paces->table, &old->node);
            free(old);
        }
    }
    if (!paces->list.count) {
        dt_table_free(&paces->table, NULL);
    }
}
