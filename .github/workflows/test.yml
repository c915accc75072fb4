name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # The last is `python3`. The first is for the fresh install on the newest Python.
          python-version: |
            3.14
            3.11
          cache: pip
      - run: bash .ci/run
