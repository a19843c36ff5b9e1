#!/usr/bin/env bash
# Installs what is missing, lints, builds and runs every test. Name stages to run only those.
set -euo pipefail
cd "$(dirname "$0")/.."

all_stages=(setup format scripts javascript release tidy threads tests)
jobs=$(nproc)

# These tests put the loop and the store thread to work together.
threaded_programs=(http_restart http_race durability_faults)

# Prints the project's files that match find's tests, each ended by a NUL.
sources() {
    find . \( -name .git -o -name node_modules -o -path './build*' \) -prune -o \
        -type f \( "$@" \) -print0 | sort -z
}

llvm() { command -v "$1-14" || echo "$1"; }

configure() {
    if command -v ccache >/dev/null; then
        export CMAKE_C_COMPILER_LAUNCHER=ccache
    fi
    cmake --preset "$1" --log-level=WARNING >/dev/null
}

# Shows only warnings and errors.
build() {
    configure "$1"
    ninja -C "build-$1" -j "$jobs" "${@:2}" | sed -E '/^(\[[0-9]+\/[0-9]+\]|ninja: Entering|-- )/d'
}

stage_setup() {
    deploy/setup.sh --tests
}

stage_format() {
    sources -name '*.[ch]' | xargs -0 "$(llvm clang-format)" --dry-run --Werror
}

stage_scripts() {
    sources -name '*.sh' -o -name '*.bash' -o -path ./.ci/run | xargs -0 shellcheck -x
}

stage_javascript() {
    node_modules/.bin/eslint --max-warnings 0 .
    node_modules/.bin/tsc --project tsconfig.json
}

# The optimiser finds faults of its own, so this build must be free of warnings too.
stage_release() {
    build release detent
}

# The analyzer's budget for each function is a fifth of its default, to keep the whole run short.
stage_tidy() {
    build asan
    sources -name '*.c' |
        xargs -0 -n 4 -P "$jobs" "$(llvm clang-tidy)" -p build-asan --quiet \
            --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=45000} 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# ThreadSanitizer cannot place its memory under the address randomisation of recent kernels.
stage_threads() {
    local names=("${threaded_programs[@]/_//}" durability/history cluster/history cluster/moves) fixed_addresses=()
    build tsan detent detent_faulty "${threaded_programs[@]}"
    if setarch -R true 2>/dev/null; then
        fixed_addresses=(setarch -R)
    fi
    TSAN_OPTIONS=halt_on_error=1 "${fixed_addresses[@]}" ctest --test-dir build-tsan \
        --parallel "$jobs" --output-on-failure --no-tests=error \
        --tests-regex "^($(IFS='|' && echo "${names[*]}"))\$"
}

stage_tests() {
    build asan
    ctest --test-dir build-asan --parallel "$((jobs + 1))" --output-on-failure --no-tests=error
}

stages=("$@")
if (($# == 0)); then
    stages=("${all_stages[@]}")
fi
for stage in "${stages[@]}"; do
    if [[ " ${all_stages[*]} " != *" $stage "* ]]; then
        echo "Usage: tests/run.sh [STAGE]...  The stages are: ${all_stages[*]}" >&2
        exit 2
    fi
done
for stage in "${stages[@]}"; do
    printf '== %s (at %d:%02d)\n' "$stage" $((SECONDS / 60)) $((SECONDS % 60))
    "stage_$stage"
done
