#!/usr/bin/env bash
# Makes build-tools/godot, from Debian's own build of Godot 4. Only Debian unstable has that, so it
# is unpacked with the libraries that it was built against. Nothing is installed, root is not
# needed, and the system's package sources stay as they are.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
    echo "unpack-godot: $*" >&2
    exit 1
}

# Only a window needs OpenGL and its drivers. The tests are headless.
case "$*" in
    "") packages=(godot) unwanted='gallium|llvm|libz3' ;;
    --window) packages=(godot libgl1 libglx-mesa0 libgl1-mesa-dri) unwanted='^$' ;;
    *)
        echo "Usage: deploy/unpack-godot.sh [--window]" >&2
        exit 2
        ;;
esac

mkdir -p build-tools
root=$(realpath build-tools)/godot-root
libraries=$root/usr/lib/$(uname -m)-linux-gnu
if [[ -x build-tools/godot && ($# == 0 || -e $libraries/libGLX_mesa.so.0) ]]; then
    exit 0
fi

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
# shellcheck disable=SC2016 # apt fills in $(REPO_URI).
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed -n 1p) || true
[[ $mirror && -r $keyring ]] || fail "apt knows no Debian mirror: install Godot 4, and set GODOT to its path"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists,archives}/partial
echo "deb [signed-by=$keyring] $mirror unstable main" >"$work/sources.list"

# With an empty status, apt takes nothing to be installed, and so fetches every library.
unstable() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$work/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$work" \
        -o Dir::Cache::Archives="$work/archives" -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none -o Debug::NoLocking=true "$@"
}

echo "Unpacking Godot into build-tools/"
unstable update
mapfile -t packages < <(unstable install --simulate --no-install-recommends patchelf "${packages[@]}" |
    awk '$1 == "Inst" { print $2 }' | grep -Ev -e "$unwanted")
((${#packages[@]})) || fail "Debian unstable cannot install godot today: set GODOT to the path of Godot 4"
(cd "$work/archives" && unstable download "${packages[@]}")
rm -rf build-tools/godot "$root"
find "$work/archives" -name '*.deb' -print0 | xargs -0 -I{} dpkg-deb --extract {} "$root"
rm -rf "$root"/usr/share/{doc,locale,man}

# The program itself must find its libraries, with no wrapper, since the editor starts it again to
# play a scene. Its RPATH also serves those libraries, unless they have a path of their own.
loader=$(compgen -G "$libraries/ld-linux*.so.*")
patchelf=("$loader" --library-path "$libraries" "$root/usr/bin/patchelf")
"${patchelf[@]}" --set-interpreter "$loader" --force-rpath \
    --set-rpath "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot"
find "$libraries" -maxdepth 1 -type f \( -name 'libpulse*' -o -name 'libLLVM*' \) \
    -exec "${patchelf[@]}" --remove-rpath {} +
"$root/usr/bin/godot" --headless --version
ln -s godot-root/usr/bin/godot build-tools/godot
