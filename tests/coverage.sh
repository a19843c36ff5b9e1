#!/usr/bin/env bash
# Measures the line coverage of core/ with gcov, and fails under 95%.
#   tests/coverage.sh [PATTERN]
# The pattern chooses tests by name, as ctest -R does. build-coverage/missed.txt lists the lines
# that none of them ran.
set -euo pipefail
cd "$(dirname "$0")/.."

pattern=${1:-'^(unit|fuzz|http|stream)/'}
build='build-coverage'
jobs=$(nproc)

cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DDETENT_TESTS=ON \
    -DCMAKE_C_FLAGS=--coverage >/dev/null

# The program of the test FOLDER/NAME, if it has one, is FOLDER_NAME.
mapfile -t programs < <(
    ctest --test-dir "$build" -R "$pattern" --show-only=json-v1 | jq -r '.tests[].name' | tr / _ |
        grep -Fxf <(ninja -C "$build" -t targets all | cut -d: -f1)
)
ninja -C "$build" -j "$jobs" --quiet detent "${programs[@]}"
find "$build" -name '*.gcda' -delete
status=0
ctest --test-dir "$build" -R "$pattern" --parallel "$jobs" --no-tests=error >"$build/tests.log" ||
    status=$?
sed -n '/tests passed/,$p' "$build/tests.log"

# A header's line is counted once, however many files include it.
find "$build/core" -name '*.gcno' -print0 | xargs -0 gcov --json-format --stdout 2>/dev/null |
    jq -s --arg root "$PWD/" '
        [.[].files[] | (.file | ltrimstr($root)) as $file | select($file | startswith("core/")) |
         .lines[] | {$file, line: .line_number, count}] |
        group_by([.file, .line]) | map(.[0] + {ran: any(.count > 0)})' >"$build/lines.json"
jq -r '.[] | select(.ran | not) | "\(.file):\(.line)"' "$build/lines.json" >"$build/missed.txt"
jq -r '
    def row($name): (map(select(.ran)) | length) as $ran |
        "\($name)\t\($ran) of \(length) lines\t\($ran * 1000 / length | floor / 10)%";
    (group_by(.file | split("/")[1])[] | row(.[0].file | split("/")[:2] | join("/"))), row("core")
' "$build/lines.json" | expand -t 16,36
if ! jq -e '(map(select(.ran)) | length) >= 0.95 * length' "$build/lines.json" >/dev/null; then
    echo "Coverage is under 95%." >&2
    exit 1
fi
exit "$status"
