#!/usr/bin/env bash
# Makes the Debian packages, unpacks them outside the checkout, and uses what is in them.
# deploy/container/try.sh goes further, and installs the service's on a bare system.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

fail() {
    echo "$*" >&2
    exit 1
}

cpack --config "${DETENT_BUILD_DIR:?}/CPackConfig.cmake" -B "$work" >/dev/null
dpkg-deb --raw-extract "$work"/detent_*.deb "$root"

for library in libmicrohttpd libwebsockets-evlib-uv libcjson libuv libsqlite3 libpq libssl; do
    grep -q "^Depends:.*$library" "$root/DEBIAN/control" || fail "it does not depend on $library"
done
shellcheck "$root"/DEBIAN/{postinst,prerm,postrm}
grep -qx 'ExecStart=/usr/bin/detent serve' "$root/usr/lib/systemd/system/detent.service" ||
    fail "the unit does not start the installed program"
for line in Restart=on-failure StartLimitIntervalSec=0 RestartSec=2s; do
    grep -qx "$line" "$root/usr/lib/systemd/system/detent.service" ||
        fail "without $line the unit does not keep trying while its database is away"
done

if grep -q assimp "$root/DEBIAN/control" || [[ -e $root/usr/bin/detent-import ]]; then
    fail "the service's package has the importer, or needs its library"
fi
dpkg-deb --field "$work"/detent-import_*.deb Depends | grep -q libassimp ||
    fail "the importer's package does not depend on assimp"
dpkg-deb --extract "$work"/detent-import_*.deb "$root"

for program in detent detent-import; do
    page=$root/usr/share/man/man1/$program.1.gz
    warnings=$(LC_ALL=C man --warnings --local-file "$page" 2>&1 >/dev/null)
    [[ -z $warnings ]] || fail "$warnings"
    for flag in $("$root/usr/bin/$program" --help | grep -o -e '--[a-z-]*' | sort -u); do
        zgrep -qF -- "${flag//-/\\-}" "$page" || fail "the man page of $program lacks $flag"
    done
done

cd "$work"
DETENT_BINARY=$root/usr/bin/detent DETENT_WORLD=$root/usr/share/detent/schemas/examples/demo.json \
    bash "${DETENT_SOURCE_DIR:?}/tests/curl/test_scripts.sh"
