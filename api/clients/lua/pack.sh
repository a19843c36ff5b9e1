#!/usr/bin/env bash
# Writes the library as one file, for a host that has no `require` of Lua's kind.
set -euo pipefail
source=$(dirname "$0")

case "$#:${1:-}" in
    2:luanti) folder=$2/detent ;;
    2:fivem | 2:roblox) folder=$2 ;;
    *)
        echo "Usage: pack.sh luanti MODS_FOLDER | fivem RESOURCE_FOLDER | roblox FOLDER" >&2
        exit 2
        ;;
esac

module() {
    echo "sources[\"$1\"] = function()"
    cat "$2"
    echo "end"
}

mkdir -p "$folder"
{
    cat <<'LUA'
-- Detent's Lua client. api/clients/lua/pack.sh wrote this file.
local sources, loaded = {}, {}
local function require(name)
    loaded[name] = loaded[name] or sources[name]()
    return loaded[name]
end
LUA
    for file in "$source"/detent/*.lua; do
        name=$(basename "$file" .lua)
        case $name in
            init) module detent "$file" ;;
            types) ;;
            *) module "detent.$name" "$file" ;;
        esac
    done
    module host "$source/detent/hosts/$1.lua"
    echo 'return require("host")'
} >"$folder/detent.lua"

if [[ $1 == luanti ]]; then
    cp "$source"/luanti/* "$folder"
fi
echo "Wrote $folder/detent.lua"
