#!/usr/bin/env bash
# Installs what is missing for building Detent, and with --tests for linting and testing it too.
# It installs on Debian and Ubuntu, through sudo when not root. Elsewhere it names what is missing.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each line is a Debian package and the check that shows it is not needed.
for_building() {
    need gcc has cc
    need cmake has cmake
    need make has make
    need pkg-config has pkg-config
    need libc6-dev has_header stdio.h
    need libmicrohttpd-dev has_library libmicrohttpd
    need libwebsockets-dev has_library libwebsockets
    need libcjson-dev has_library libcjson
    need libuv1-dev has_library libuv
    need libsqlite3-dev has_library sqlite3
    need libpq-dev has_library libpq
    need libssl-dev has_library libcrypto
    need curl has curl
    # Only detent-import needs this, so where it cannot be installed the service is built alone.
    if has apt-get; then
        need libassimp-dev has_library assimp
    fi
}

for_testing() {
    local lua
    need ninja-build has ninja
    need g++ has c++
    need libassimp-dev has_library assimp
    need libcmocka-dev has_library cmocka
    need libcurl4-openssl-dev has_library libcurl
    need libembree-dev has_header embree3/rtcore.h
    need libfaketime has_faketime
    need jq has jq
    need sqlite3 has sqlite3
    need shellcheck has shellcheck
    need clang-format-14 has_llvm clang-format
    need clang-tidy-14 has_llvm clang-tidy
    need openssl has openssl
    need file has file
    need util-linux has setpriv
    need dpkg-dev has dpkg-shlibdeps
    need man-db has man
    need mono-devel has mcs
    for lua in lua5.1 lua5.2 lua5.3 lua5.4 luajit luarocks; do
        need "$lua" has "$lua"
    done
    need lua-check has luacheck
    need lua-dkjson has_lua_module dkjson
    need lua-socket has_lua_module socket
    need "$chromium_package" has chromium-headless-shell chromium chromium-browser
    need "$firefox_package" has firefox-esr firefox
    # Other builds of Node bring their own npm, and Debian's would displace them.
    need nodejs has node
    need npm has npm
}

has() {
    local name
    for name in "$@"; do
        command -v "$name" >/dev/null && return
    done
    return 1
}

has_header() { echo "#include <$1>" | cc -E - >/dev/null 2>&1; }
has_library() { pkg-config --exists "$1" 2>/dev/null; }
has_lua_module() { lua5.4 -e "require '$1'" 2>/dev/null; }

has_faketime() {
    compgen -G '/usr/lib*/faketime/libfaketime.so.1' >/dev/null ||
        compgen -G '/usr/*/*/faketime/libfaketime.so.1' >/dev/null
}

# Versions lay code out differently, so it is version 14 wherever that can be had.
has_llvm() { has "$1-14" || { ! has apt-get && has "$1"; }; }

missing=()
need() { "${@:2}" || missing+=("$1"); }

fail() {
    echo "setup: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        has sudo || fail "run this as root: $*"
        sudo "$@"
    fi
}

has_updated=false
update_package_lists() {
    $has_updated || as_root apt-get update -qq || echo "setup: using the old package lists" >&2
    has_updated=true
}

install_missing() {
    has apt-get || fail "install your system's equivalents of these Debian packages: ${missing[*]}"
    echo "Installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "$@" "${missing[@]}" >/dev/null
}

# Installing a server's package would start it and enable it at boot, so its one program is taken
# out into build-tools/, which the tests have on their PATH. It moves between packages by release.
unpack_program() {
    local program=$1 package folder
    if has "$program" || [[ -x build-tools/$program ]]; then
        return
    fi
    has apt-get || fail "install $program"
    update_package_lists
    mkdir -p build-tools
    folder=$(mktemp -d)
    for package in "${@:2}"; do
        if [[ ! -x build-tools/$program ]] && (cd "$folder" && apt-get download -qq "$package") 2>/dev/null; then
            dpkg-deb --extract "$folder/$package"_*.deb "$folder"
            find "$folder" -type f -path "*bin/$program" -exec cp {} build-tools/ \;
        fi
    done
    rm -rf "$folder"
    [[ -x build-tools/$program ]] || fail "cannot get $program from the packages ${*:2}"
}

# The same for PostgreSQL, which needs its libraries and data files too, and finds them by where
# its programs are.
unpack_postgresql() {
    local server folder root=build-tools/postgresql
    if has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || [[ -d $root ]]; then
        return
    fi
    has apt-get || fail "install PostgreSQL, with initdb on the PATH"
    update_package_lists
    server=$(apt-cache depends postgresql | sed -n 's/^ *Depends: \(postgresql-[0-9]*\)$/\1/p')
    mapfile -t missing < <(apt-cache depends "$server" "${server/-/-client-}" |
        sed -n '/llvm/d; s/^ *Depends: \(lib.*\)/\1/p' | sort -u)
    install_missing --no-upgrade
    folder=$(mktemp -d)
    (cd "$folder" && apt-get download -qq "$server" "${server/-/-client-}") 2>/dev/null ||
        fail "cannot get the package $server"
    find "$folder" -maxdepth 1 -name '*.deb' -exec dpkg-deb --extract {} "$folder/root" \;
    rm -rf "$folder"/root/usr/{share/{doc,locale},lib/postgresql/*/lib/bitcode}
    mkdir -p build-tools
    mv "$folder/root" "$root"
    rm -rf "$folder"
}

unpack_pgbouncer() {
    if ! has pgbouncer && [[ ! -x build-tools/pgbouncer ]] && has apt-get; then
        update_package_lists
        mapfile -t missing < <(apt-cache depends pgbouncer | sed -n 's/^ *Depends: \(lib.*\)/\1/p')
        install_missing --no-upgrade
    fi
    unpack_program pgbouncer pgbouncer
}

# Luanti's server finds its own scripts beside its folder. Its package has the engine's old name.
unpack_luanti() {
    local folder root=build-tools/luanti
    if [[ -x build-tools/luantiserver ]] || has luantiserver; then
        return
    fi
    has apt-get || fail "install Luanti's server, with luantiserver on the PATH"
    update_package_lists
    mapfile -t missing < <(apt-cache depends minetest-server | sed -n 's/^ *|\?Depends: \(lib.*\)/\1/p' | grep -v luajit2)
    install_missing --no-upgrade
    folder=$(mktemp -d)
    (cd "$folder" && apt-get download -qq minetest-server minetest-data) 2>/dev/null ||
        fail "cannot get the package minetest-server"
    find "$folder" -maxdepth 1 -name '*.deb' -exec dpkg-deb --extract {} "$folder/root" \;
    mkdir -p "$root/bin"
    cp "$folder/root/usr/lib/minetest/minetestserver" "$root/bin/"
    cp -r "$folder/root/usr/share/games/minetest/builtin" "$root/"
    ln -sf luanti/bin/minetestserver build-tools/luantiserver
    rm -rf "$folder"
}

# The checker of Lua's annotations. Debian does not have it, and conda-forge does.
install_lua_language_server() {
    local root=lua-language-server-root
    if has lua-language-server || [[ -x build-tools/lua-language-server ]]; then
        return
    elif has micromamba; then
        micromamba create -q -y -p "$PWD/build-tools/$root" --override-channels -c conda-forge lua-language-server=3.17
        ln -sf "$root/bin/lua-language-server" build-tools/
    else
        echo "setup: with neither lua-language-server nor micromamba, Lua's types will not be checked" >&2
    fi
}

# Only the test of the NuGet package needs this. Debian has no .NET SDK, and conda-forge does.
install_dotnet() {
    if has dotnet || [[ -x build-tools/dotnet ]]; then
        return
    elif has micromamba; then
        micromamba create -q -y -p "$PWD/build-tools/dotnet-sdk" --override-channels -c conda-forge dotnet-sdk=10
        ln -sf dotnet-sdk/lib/dotnet/dotnet build-tools/dotnet
    else
        echo "setup: with neither dotnet nor micromamba, the NuGet package's test will be skipped" >&2
    fi
}

install_node_modules() {
    local version
    version=$(node --version)
    [[ $(printf '%s\n' v18.18.0 "$version" | sort -V | head -n 1) == v18.18.0 ]] ||
        fail "the tests need Node 18.18 or later, and this is $version"
    if ! cmp -s package-lock.json node_modules/.installed; then
        npm ci --loglevel=error
        cp package-lock.json node_modules/.installed
    fi
}

chromium_package=chromium-headless-shell firefox_package=firefox-esr
if grep -qs '^ID=ubuntu' /etc/os-release; then
    chromium_package=chromium-browser firefox_package=firefox
fi

case "$*" in
    "") for_building ;;
    --tests)
        for_building
        for_testing
        ;;
    *)
        echo "Usage: deploy/setup.sh [--tests]" >&2
        exit 2
        ;;
esac
if ((${#missing[@]})); then
    install_missing
fi
if (($#)); then
    unpack_program nginx nginx nginx-core
    unpack_program promtool promtool prometheus
    unpack_postgresql
    unpack_pgbouncer
    [[ ${GODOT:-} ]] || deploy/unpack-godot.sh
    unpack_luanti
    install_lua_language_server
    install_dotnet
    install_node_modules
fi
