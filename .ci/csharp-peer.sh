# Fetches what the C# benchmark compares with, once: Debian's protoc and its source of Google.Protobuf.
source "$(dirname "${BASH_SOURCE[0]}")/rigs.sh"
install_debian protoc protobuf-compiler

export XMLDEF_GOOGLE_PROTOBUF=$rigs/protobuf/csharp/src/Google.Protobuf
[ -d "$XMLDEF_GOOGLE_PROTOBUF" ] || (
    set -e
    mkdir -p "$rigs/protobuf/lists/partial"
    cd "$rigs/protobuf"
    # A list of its own, so that the machine's sources stay as they are.
    sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >debian.sources
    own=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD" -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
    apt-get "${own[@]}" -qq update
    apt-get "${own[@]}" -qq source --download-only protobuf
    tar xf protobuf_*.orig.tar.* --strip-components=1 --wildcards '*/csharp/src/Google.Protobuf/*'
    # C# 11 wants this said.
    sed -i '81s/, ref /, scoped ref /' "$XMLDEF_GOOGLE_PROTOBUF/ParseContext.cs"
)
