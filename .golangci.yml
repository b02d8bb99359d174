version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
  settings:
    errcheck:
      # Writes to a terminal or to memory, where nothing can be done about a failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      locale: UK
      # Names that other libraries and the API contract spell the American way.
      ignore-rules: [canceled, catalog, color, dialog, factorize, optimize, summarize]
  exclusions:
    generated: strict
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
