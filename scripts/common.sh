# shellcheck shell=sh
# Shared by the scripts beside it, which set $root to the checkout first.
: "${root:?}"

# These would let another project's modules stand in for ours.
unset PYTHONHOME PYTHONPATH

# Status 2, as for any bad input: to `nitless`, 1 means that it found something.
fail() {
    printf 'nitless: %s\n' "$1" >&2
    exit 2
}

# Sets $python to an interpreter that is new enough and can create a virtual environment.
find_python() {
    incomplete=
    for python in python3 python3.14 python3.13 python3.12 python3.11 python3.15 python; do
        "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
        "$python" -I -c 'import ensurepip, venv' 2>/dev/null && return
        incomplete=${incomplete:-$python}
    done
    [ -z "$incomplete" ] ||
        fail "$incomplete lacks venv or ensurepip; install them (Debian, Ubuntu: python3-venv)."
    fail "Python 3.11 or newer was not found; install it and put it on PATH."
}

# Brings .venv up to date with requirements/$1.txt. When it already is, no Python starts.
set_up() {
    checksum=$(cat "$root/pyproject.toml" "$root"/requirements/*.txt | cksum)
    if [ -x "$root/.venv/bin/python" ] && [ -x "$root/.venv/bin/nitless" ]; then
        # The development lock contains the runtime one.
        case $(cat "$root/.venv/.stamp" 2>/dev/null) in
        "$1:$checksum:$root" | "dev:$checksum:$root") return ;;
        esac
    fi
    find_python
    "$python" -I "$root/scripts/install.py" "$1" "$checksum" "$root" </dev/null >&2
}
