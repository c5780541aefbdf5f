version: "2"

run:
  allow-parallel-runners: true
  build-tags: [interop]

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  settings:
    gosec:
      excludes:
        - G104 # errcheck reports the same, and knows the preset below
        - G115 # fires on every conversion between positions, sizes and counts
        - G304 # opening the files that an operator names is the job
        - G703 # G304 again, by taint analysis
    misspell:
      locale: UK
      ignore-rules: # spelt by HTTP, SQL or a library, not by us
        - analyze
        - authorization
        - humanize
        - unauthorized
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling # unchecked Close, Flush, Remove and Fprint
    rules:
      # Tests make up their secrets, seed their randomness, index as they please,
      # and run the programs that they test.
      - path: _test\.go$
        linters: [gosec]
        text: ^G(101|204|404|602|702)

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
