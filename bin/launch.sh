# Starts the command line, for the scripts of the checkout and of the archive. They source it.
# shellcheck shell=bash

# launch HOME CLASS_PATH FOLDER ARGUMENT...
# Loading classes is most of a short command, so FOLDER, if it can be written, keeps each JVM's
# ahead-of-time cache of them. A JVM ignores such a file if it does not match.
launch() {
  local java=${JAVA_HOME:+$JAVA_HOME/bin/}java digits=$1/examples/digits folder=$3
  # Cached adapters are machine code, which crashes on a processor with fewer instructions.
  local jvm=("$java" --enable-native-access=ALL-UNNAMED -cp "$2"
    -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching)
  local main=io.github.coreml4j.cli.Main binary classes
  if ! binary=$(command -v "$java"); then
    echo "coreml4j needs Java 25 or later, on the PATH or in JAVA_HOME." >&2
    exit 1
  fi
  classes=$folder/classes-$({ ls -lnL "$binary" && echo "$2"; } | cksum | cut -d ' ' -f 1).aot

  # An empty file records that this JVM cannot make one.
  if [[ ! -e $classes && -w $folder ]]; then
    if "${jvm[@]}" "-XX:AOTCacheOutput=$classes.$$" "$main" predict "$digits/Digits.mlpackage" \
      "pixels=$digits/seven.json" </dev/null &>/dev/null && [[ -s $classes.$$ ]]; then
      mv -f "$classes.$$" "$classes"
    else
      rm -f "$classes.$$"{,.config}
      touch "$classes" || true
    fi
  fi
  if [[ -s $classes ]]; then
    jvm+=("-XX:AOTCache=$classes")
  fi

  # The JVM's own warnings would otherwise go among the results.
  # shellcheck disable=SC2086 # JAVA_OPTS holds several words.
  exec "${jvm[@]}" -Xlog:disable '-Xlog:all=warning,aot*=off,cds*=off:stderr' ${JAVA_OPTS:-} "$main" "${@:4}"
}
