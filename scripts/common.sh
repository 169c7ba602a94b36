# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What scripts/demo, scripts/test and .ci/run share. Sourcing it moves to the top of the tree.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
build_dir=${BUILD_DIR:-build}
# Many tests sleep for most of their time, and none depends on having a core.
export MESON_TESTTHREADS=${MESON_TESTTHREADS:-$((2 * $(nproc)))}

# Debian's names for what building needs, and for what the tests need besides.
build_packages=(gcc libc6-dev binutils meson ninja-build pkg-config libhwloc-dev)
test_packages=(libcmocka-dev python3 g++ cmake)
# Optional: what RDMA devices and PMIx launchers need, and what the tests between hosts need besides.
network_packages=(libucx-dev libfabric-dev libpmix-dev)
network_test_packages=(strace iproute2 mpich openmpi-bin munge slurm-client slurmctld slurmd)
guest_packages=(qemu-system-x86 busybox-static cpio kmod iproute2 ibverbs-providers)

say() {
    printf '==> %s\n' "$*"
}

has_command() {
    command -v "$1" >/dev/null
}

# Looks for the thing itself where it can, so that a copy from elsewhere counts.
has_package() {
    case $1 in
    gcc) ${CC:-cc} --version &>/dev/null ;; # CC may be several words
    g++) has_command c++ ;;
    libc6-dev) echo '#include <stdio.h>' | ${CC:-cc} -E - &>/dev/null ;;
    binutils) has_command objcopy ;;
    ninja-build) has_command ninja ;;
    libhwloc-dev) pkg-config --exists 'hwloc >= 2' 2>/dev/null ;;
    libdw-dev) pkg-config --exists libdw 2>/dev/null ;;
    libcmocka-dev) pkg-config --exists cmocka 2>/dev/null ;;
    libucx-dev) pkg-config --exists ucx 2>/dev/null ;;
    libfabric-dev) pkg-config --exists libfabric 2>/dev/null ;;
    libpmix-dev) pkg-config --exists pmix 2>/dev/null ;;
    openmpi-bin) has_command mpirun.openmpi ;;
    slurm-client) has_command srun ;;
    slurmctld | slurmd) PATH=$PATH:/usr/sbin has_command "$1" ;;
    gcc-aarch64-linux-gnu) has_command aarch64-linux-gnu-gcc ;;
    qemu-user) has_command qemu-aarch64 ;;
    otf2-tools) has_command otf2-print ;;
    flang-19) has_command flang-new-19 ;;
    mpich) has_command mpiexec.hydra ;;
    iproute2) PATH=$PATH:/usr/sbin:/sbin has_command ip ;;
    qemu-system-x86) has_command qemu-system-x86_64 ;;
    kmod) PATH=$PATH:/usr/sbin:/sbin has_command depmod ;;
    lib* | busybox-static | ibverbs-providers) [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ] ;;
    *) has_command "$1" ;;
    esac
}

install_packages() {
    local package missing=() as_root=()

    for package; do
        has_package "$package" || missing+=("$package")
    done
    if [ ${#missing[@]} = 0 ]; then
        return
    fi
    if ! has_command apt-get; then
        say "Install your system's equivalents of these Debian packages, then run this again: ${missing[*]}" >&2
        exit 1
    fi
    if [ "$(id -u)" != 0 ]; then
        if ! has_command sudo; then
            say "As root, run this, then try again: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq || true # one list that cannot be fetched need not matter
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"; then
        say "Could not install ${missing[*]}" >&2
        exit 1
    fi
}

# The library works without these, so the scripts go on if they cannot be had.
install_extras() {
    (install_packages libdw-dev) || say "Going on without source lines in reports"
    (install_packages gfortran) || say "Going on without the Fortran bindings"
}

# Shows a command's output only if it fails.
quietly() {
    local output

    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# Usage: configure DIRECTORY [MESON OPTION...]. A directory that is already configured keeps its options.
configure() {
    [ -f "$1/build.ninja" ] || quietly meson setup "$@"
}

# Usage: build DIRECTORY [TARGET...]
build() {
    say "Building in $1"
    quietly ninja -C "$@"
}
