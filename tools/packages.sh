# Sourced by the other tools. `need_packages NAME...` installs the Debian packages that are
# missing, saying so first. Where there is no apt, it names them.

BUILD_PACKAGES=(g++)
RUN_PACKAGES=(libvulkan1 mesa-vulkan-drivers)
WINDOW_PACKAGES=(libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)
TEST_PACKAGES=(vulkan-validationlayers spirv-tools spirv-cross xvfb xdotool weston "${WINDOW_PACKAGES[@]}")

need_packages() {
    if ! command -v cargo >/dev/null; then
        echo "farfield needs Rust 1.95 or newer, with cargo on the PATH" >&2
        return 1
    fi
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return 0
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        # A package may be listed once for each architecture.
        if [[ "$(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null)" != *ii* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing the missing Debian packages: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}
