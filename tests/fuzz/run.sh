#!/usr/bin/env bash
# Builds the libFuzzer targets and runs them, one on each core at a time.
#   tests/fuzz/run.sh SECONDS [TARGET]...
# What they learn stays in build-fuzz/corpus for the next run. An input that fails is saved in
# build-fuzz/found: once the fault is fixed, add it to tests/fuzz/corpus under the fault's name.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    echo "Usage: tests/fuzz/run.sh SECONDS [TARGET]..." >&2
    exit 2
fi
if ! command -v clang >/dev/null; then
    echo "Fuzzing needs clang and its run-time libraries: apt-get install clang libclang-rt-dev" >&2
    exit 1
fi
seconds=$1
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
    for folder in tests/fuzz/corpus/*; do
        targets+=("${folder##*/}")
    done
fi

build='build-fuzz'
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DDETENT_TESTS=ON \
    -DDETENT_SANITIZE=fuzzer-no-link,address,undefined >/dev/null
ninja -C "$build" -j "$(nproc)" --quiet "${targets[@]/#/fuzz_}"
mkdir -p "$build/found" "${targets[@]/#/$build/corpus/}"

# Every quoted word of the field table and the lists of names, which mutation would take long to hit.
grep -ohE '"[a-zA-Z_]+"' core/include/core/{field_table,names}.h | sort -u |
    sed -E 's/"(.*)"/"\\"\1\\""/' >"$build/words.dict"

fuzz() {
    local target=$1 log=$build/$1.log verdict=passed words=() times runs
    if [[ $target =~ ^(requests|documents|models)$ ]]; then
        words=(-dict="$build/words.dict")
    fi
    TIMEFORMAT='%0R s on the clock, %0U s of user and %0S s of system time'
    times=$({ time "$build/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=8192 \
        -print_final_stats=1 -artifact_prefix="$build/found/$target-" "${words[@]}" \
        "$build/corpus/$target" "tests/fuzz/corpus/$target" >"$log" 2>&1; } 2>&1) ||
        verdict="FAILED, see $log"
    runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
    echo "$target: $verdict; $runs inputs; $times"
    [[ $verdict == passed ]]
}

export -f fuzz
export build seconds
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$1"' fuzz
