name: Java
description: Installs the JDK and the Maven that the build requires.

runs:
  using: composite
  steps:
    - uses: actions/setup-java@v6
      with:
        distribution: temurin
        java-version: '25'
        cache: maven
    - shell: bash
      env:
        VERSION: 3.10.3
      run: |
        curl -fsSL "https://archive.apache.org/dist/maven/maven-3/$VERSION/binaries/apache-maven-$VERSION-bin.tar.gz" |
          tar -xzf - -C "$RUNNER_TEMP"
        echo "$RUNNER_TEMP/apache-maven-$VERSION/bin" >>"$GITHUB_PATH"
