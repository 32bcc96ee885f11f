# shellcheck shell=bash
# Sourced by the other scripts. Installs what is missing, and says nothing when all is there.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

readonly BUILD_PACKAGES=(ca-certificates curl gcc libc6-dev pkg-config)
# The window loads these at run time. Mesa's Vulkan drivers include one that needs no GPU.
readonly WINDOW_PACKAGES=(
    libvulkan1 mesa-vulkan-drivers libwayland-client0 libx11-6 libx11-xcb1 libxcursor1 libxi6
    libxkbcommon0 libxkbcommon-x11-0 libxrandr2
)
# EGL and Mesa's OpenGL drivers run the GLSL target.
readonly TEST_PACKAGES=(
    glslang-tools libegl-mesa0 libegl1 libgl1-mesa-dri libopengl0 spirv-tools xauth xdotool xvfb
)

fail() {
    echo "error: $*" >&2
    exit 2
}

has_command() {
    command -v "$1" >/dev/null
}

has_package() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# need_packages NAME...: on Debian and its relatives. Elsewhere the system is left alone.
need_packages() {
    has_command apt-get && has_command dpkg-query || return 0
    local name missing=() as_root=(env)
    for name in "$@"; do
        has_package "$name" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        has_command sudo || fail "run this as root, then try again: apt-get install ${missing[*]}"
        as_root=(sudo env)
    fi
    echo "Installing ${missing[*]}" >&2
    # One broken package source need not stop the others.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# The file dialog works through a desktop portal, or else through zenity.
need_file_dialog() {
    has_package xdg-desktop-portal || need_packages zenity
}

# Tint comes as an npm package. Some builds of Node include npm, and conflict with Debian's.
need_node() {
    has_command node || need_packages nodejs
    has_command npm || need_packages npm
}

# The judges are written in Python, and pip fetches DXC for them.
need_python() {
    python3 -m pip --version &>/dev/null || need_packages python3 python3-pip
}

# rust_is_at_least VERSION
rust_is_at_least() {
    local found
    has_command cargo && found=$(rustc --version 2>/dev/null | cut -d' ' -f2) || return 1
    printf '%s\n' "$1" "$found" | sort --version-sort --check=quiet
}

# Makes `cargo` one that is new enough, for this run alone: no default or shell profile changes.
need_rust() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    rust_is_at_least "$version" && return
    export PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
    rust_is_at_least "$version" && return
    if ! has_command rustup; then
        echo "Installing Rust $version with rustup" >&2
        curl --proto '=https' --tlsv1.2 --silent --show-error --fail https://sh.rustup.rs |
            RUSTUP_INIT_SKIP_PATH_CHECK=yes sh -s -- -y --quiet --no-modify-path \
                --profile minimal --default-toolchain "$version" >&2
    fi
    export RUSTUP_TOOLCHAIN=$version
    rustup toolchain list | grep -q "^$version" ||
        rustup toolchain install --profile minimal "$version" >&2
}

need_linters() {
    cargo fmt --version &>/dev/null && cargo clippy --version &>/dev/null && return
    has_command rustup || fail "install rustfmt and clippy"
    rustup component add rustfmt clippy >&2
}
