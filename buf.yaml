version: v2
modules:
  - path: proto
    lint:
      use: [STANDARD, COMMENTS]
    breaking:
      use: [FILE]
  # buf/validate/validate.proto, which make writes from protovalidate's Go module.
  - path: .tools/proto
