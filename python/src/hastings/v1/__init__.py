"""The messages of the gRPC API, generated from proto/hastings/v1."""
