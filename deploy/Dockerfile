# Build from the repository's root: docker build -f deploy/Dockerfile -t hastings-server:1 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -tags grpcnotrace -trimpath -ldflags=-s -o /hastings-server ./cmd/server

# The server is static, writes no files and calls nobody, so it needs nothing else.
FROM scratch
COPY --from=build /hastings-server /hastings-server
USER 65532:65532
# It will not start on this address until it is given TLS and a way to authenticate callers.
ENV HASTINGS_SERVER_LISTEN=:50051 HASTINGS_SERVER_LOG_FORMAT=json
EXPOSE 50051
ENTRYPOINT ["/hastings-server"]
