# What the scripts in this folder share. They source it.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
native_access=--enable-native-access=ALL-UNNAMED

# From 1.29, ONNX Runtime sends telemetry unless this is set before it loads.
export ORT_DISABLE_TELEMETRY=1

# COREML4J_MAVEN_ARGS holds more arguments, such as another local repository.
maven() {
  if ! command -v mvn >/dev/null; then
    echo "Building coreml4j needs Maven 3.10 (mvn) and JDK 25, or later ones." >&2
    exit 1
  fi
  # shellcheck disable=SC2086 # It holds several words.
  (cd "$root" && mvn --batch-mode --no-transfer-progress -Dstyle.color=never ${COREML4J_MAVEN_ARGS:-} "$@")
}

version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' "$root/pom.xml")
