#!/usr/bin/env bash
# Writes an archive of the two programs, and a Python wheel, to out/dist for each
# platform that is named, such as linux/amd64. Run it with make dist.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$PWD/.tools/python/bin/python
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' python/pyproject.toml)
out=$PWD/out/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rm -rf "$out"
mkdir -p "$out"

export CGO_ENABLED=0 GOFLAGS="${GOFLAGS:-} -trimpath"
for platform in "$@"; do
  export GOOS=${platform%/*} GOARCH=${platform#*/}
  name=hastings-$version-$GOOS-$GOARCH
  echo "$name"
  suffix=$(go env GOEXE)
  go build -tags=grpcnotrace -ldflags='-s -w' -o "$scratch/$name/hastings$suffix" ./cmd/client
  go build -tags=grpcnotrace -ldflags='-s -w' -o "$scratch/$name/hastings-server$suffix" ./cmd/server
  tar -cf - README.md docs proto examples/cars.* | tar -xf - -C "$scratch/$name"
  if [[ $GOOS == windows ]]; then
    "$python" -m zipfile --create "$out/$name.zip" "$scratch/$name"
  else
    tar -czf "$out/$name.tar.gz" -C "$scratch" "$name"
  fi
  "$python" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$out" ./python
done

cd "$out"
shasum -a 256 hastings-* > SHA256SUMS
