# Where outside tools go, and how to get one from Debian.
rigs=${XMLDEF_RIGS:-$HOME/.cache/xmldef-rigs}
mkdir -p "$rigs"

# install_debian PROGRAM PACKAGE...
install_debian() {
    command -v "$1" >/dev/null && return
    local sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${@:2}"
}
