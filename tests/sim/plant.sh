#!/usr/bin/env bash
# Plants bugs in a copy of the source, one at a time, and fails unless the simulator names each.
set -euo pipefail

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cd "$(dirname "$0")/../.."
cp -r CMakeLists.txt api core deploy docs schemas service tests "$copy"
cd "$copy"
cmake -S . -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DDETENT_TESTS=ON >/dev/null

simulate() {
    ninja -C build -j "$(nproc)" "$(basename "${simulator[0]}")" >build.log || {
        cat build.log
        exit 1
    }
    "${simulator[@]}" >verdict 2>&1 || true
}

# plant BUG FILE RIGHT WRONG PROMISE
plant() {
    local source
    source=$(<"$2")
    if [[ $source != *"$3"* ]]; then
        echo "$2 no longer has: $3" >&2
        exit 1
    fi
    printf '%s\n' "${source/"$3"/"$4"}" >"$2"
    simulate
    echo "$1:"
    grep --max-count 1 "^VIOLATED \"$5\"" verdict || {
        cat verdict
        echo "The simulator did not find that it breaks \"$5\"." >&2
        exit 1
    }
    printf '%s\n' "$source" >"$2"
}

simulator=(build/detent_sim --levels --seeds 60)
simulate
grep '^No violation' verdict

plant "Stock is not checked again at the commit" core/query/admission.c \
    'kind->taken_bit || kind->is_bounded ||' 'kind->taken_bit ||' "stock plus grants balance"
plant "Only the longest holder of a co-op run pays" core/rules/endings.c \
    'if (common.size) {' 'if (common.size && i) { continue; } else if (common.size) {' \
    "coins plus payments balance"
plant "A payment is not logged, so a restart undoes it" core/rules/holdings.c \
    'dt_actor_record_write(&world->log, &record);' '' "coins plus payments balance"
plant "The id of a drop is forgotten once it is picked up" core/rules/spawn.c \
    '(object || dt_remembers_once_id(world, id))' 'object' "a drop is made once"

simulator=(build/tests/sim/sim_cluster 24)
simulate
grep '^No violation' verdict

plant "A node answers without checking its lease" service/host/parts.h \
    'job->arrived_ms >= host->hooks->vouched_until_ms' '!job' "no stale read is served"
plant "A node that was evicted keeps its worlds" service/cluster/lease.c \
    'cluster->hooks.lease_ends_ms = 0;' '' "a world is served by its owner alone"
plant "An owner drops one in 16 of its followers' rows" service/cluster/followers.c \
    'int64_t world_now) {' 'int64_t world_now) { if (row->index % 16 == 0) return;' \
    "every event comes once, in order"
plant "A move forgets the poses" core/state/handover.c \
    'read_pose(world, field.bytes);' '(void)read_pose;' "a planned move loses no hold and no pose"
