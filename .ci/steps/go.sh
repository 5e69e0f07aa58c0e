# shellcheck shell=bash disable=SC2154
apt_install gcc git make procps shellcheck
linters="$tools/golangci-lint-2.12.2-actionlint-1.7.12"
[ -x "$linters/bin/actionlint" ] || conda_install "$linters" --no-deps golangci-lint=2.12.2 actionlint=1.7.12
ln -sf "$linters"/bin/{golangci-lint,actionlint} "$tools/bin"

unformatted=$(git ls-files '*.go' | grep -v /testdata/ | xargs gofmt -l)
[ -z "$unformatted" ] || { echo "not formatted: $unformatted"; exit 1; }
shellcheck .ci/run .ci/steps/*.sh
actionlint .github/workflows/*.yml docs/*.yml

# One after another, so that the standard library is compiled once.
build_and_lint() {
  export GOGC=300 # memory for time
  GOBIN="$tools/bin" go install gotest.tools/gotestsum@v1.13.0
  golangci-lint run # which has go vet's checks
  go build -o "$tools/crossvet" ./internal/casetest/crossvet
  GOOS=windows CGO_ENABLED=0 "$tools/crossvet" ./...
  GOOS=darwin CGO_ENABLED=0 "$tools/crossvet" ./...
}
beside build_and_lint
