# Sourced by the scripts that try each way to install. They work in a scratch folder, which holds a
# copy of the checkout as a git repository (source/), and the example's model and picture.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
"$checkout/cmake/install-packages.sh" ccache git >/dev/null

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir source tmp
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --files-from - --ignore-failed-read -c | tar -C source -x
git -C source init --quiet --initial-branch main
git -C source add --all
git -C source -c user.name=ci -c user.email= commit --quiet --message "The working tree"
cp source/examples/{digits.xml,digits.bin,seven.png} .

# Builds that have the same flags and lie alike under the base folder share their objects.
export TMPDIR=$scratch/tmp CCACHE_BASEDIR=$scratch CMAKE_C_COMPILER_LAUNCHER=ccache
export CC=${CC:-cc} # pip would call it gcc, which ccache takes for another compiler
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Unix Makefiles} CMAKE_BUILD_PARALLEL_LEVEL
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)

route() { printf -- '-- %s (at %d s)\n' "$1" "$SECONDS"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# quietly COMMAND... shows the output only if the command fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || fail "$*"$'\n'"$(cat "$scratch/log")"
}

# expect PATTERN COMMAND...
expect() {
    quietly "${@:2}"
    grep -qE -- "$1" "$scratch/log" || fail "${*:2} did not print $1"$'\n'"$(cat "$scratch/log")"
}

check_tools() {
    expect ' 7  seven$' "$1/ovrun" digits.xml --input seven.png --top 1
    expect Throughput "$1/ovbench" digits.xml -niter 3
    quietly "$1/ovconvert" digits.xml tmp/converted.xml
    quietly "$1/ovcheck" diff digits.xml tmp/converted.xml
    rm tmp/converted.*
}

check_no_litter() {
    local litter
    litter=$(git -C source status --porcelain --ignored)
    [ -z "$litter" ] || fail "installing left this in the checkout: $litter"
}
