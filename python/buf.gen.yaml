# Run from the repository's root, by make generate.
version: v2
inputs:
  - directory: proto
    # Only the server validates, so the stubs need not import protovalidate's.
    exclude_types: [buf.validate]
plugins:
  - protoc_builtin: python
    protoc_path: [.tools/python/bin/python, -m, grpc_tools.protoc]
    out: python/src
  - protoc_builtin: pyi
    protoc_path: [.tools/python/bin/python, -m, grpc_tools.protoc]
    out: python/src
