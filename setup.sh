#!/bin/sh
# Installs what is missing on Debian or Ubuntu, and builds ovrun into build/bin.
# Arguments go to CMake.
set -eu
cd "$(dirname "$0")"

cmake/install-packages.sh gcc libc6-dev make cmake pkg-config libxml2-dev libpng-dev libjpeg-dev \
    libcjson-dev libminizip-dev zlib1g-dev libopenblas0 libcmocka-dev
case "$*" in *OVRUN_PYTHON=ON*) cmake/install-packages.sh python3-dev python3-venv ;; esac
cmake -S . -B build "$@"
cmake --build build --parallel "$(nproc)"
