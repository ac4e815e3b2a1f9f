# A version tag builds a wheel and an archive for each platform, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          manylinux: "2_28"
          args: --release --out wheels
      - name: Install the wheel, and try it in an empty folder
        run: |
          python -m pip install wheels/*.whl
          cd "$(mktemp -d)"
          framewalk run -e 'rank() over (order by amount)'
          python -m framewalk check
          python -c "import framewalk; framewalk.step('rank() over (order by amount)')"
      - name: Pack the binary with its man page and completions
        run: |
          name="framewalk-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH"
          mkdir -p dist "$name/completions"
          python -m zipfile -e wheels/*.whl unpacked
          cp unpacked/*.data/scripts/* README.md LICENSE "$name"
          chmod +x "$name"/framewalk*
          framewalk man > "$name/framewalk.1"
          for shell in bash zsh fish powershell; do
            framewalk completions "$shell" > "$name/completions/framewalk.$shell"
          done
          tar -czf "dist/$name.tar.gz" "$name"
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
