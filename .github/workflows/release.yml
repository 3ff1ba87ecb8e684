name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  check:
    runs-on: ubuntu-24.04
    container: buildpack-deps:bookworm-curl
    timeout-minutes: 90
    steps:
      # Without Git, the checkout would be an archive, which cannot be cloned.
      - run: |
          apt-get update -qq
          apt-get install -qq git ca-certificates
          git config --global --add safe.directory '*'
      - uses: actions/checkout@v7
      - uses: ./.github/actions/java
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run bin/test-release

  # On a Mac, so that what ships was built against Apple's SDK.
  bundle:
    needs: [test, check]
    runs-on: macos-15
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/java
      - uses: actions/download-artifact@v8
        with:
          name: linux-libraries
          path: target/native
      - name: Build the jars
        run: bin/install -Prelease "-Dmaven.repo.local=$RUNNER_TEMP/repository"
      # A tag that is not the version in both poms names a folder that does not exist.
      - name: Bundle them in a Maven repository's layout
        run: |
          version=${GITHUB_REF_NAME#v}
          tar -czf "coreml4j-$version.tar.gz" --exclude _remote.repositories LICENSE \
            -C "$RUNNER_TEMP/repository" io/github/coreml4j/{coreml4j,coreml4j-platform}/"$version"
          cp "target/coreml4j-$version-cli.zip" .
          shasum -a 256 "coreml4j-$version.tar.gz" "coreml4j-$version-cli.zip" >SHA256SUMS
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md ./*.tar.gz ./*.zip SHA256SUMS
