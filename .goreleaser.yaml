# goreleaser release --snapshot --clean writes the archives to dist/.
version: 2
project_name: fixloop

builds:
  - main: ./cmd/fixloop
    targets: [linux_amd64_v1, linux_arm64_v8.0, darwin_arm64_v8.0, windows_amd64_v1]
    flags: [-trimpath]
    ldflags: ["-s -w -X fixloop/internal/cli.version={{ .Version }}"]
    # The grammars are C, so only the build for this machine's own platform has them.
    env:
      - CGO_ENABLED={{ if and (eq .Os .Runtime.Goos) (eq .Arch .Runtime.Goarch) }}1{{ else }}0{{ end }}

archives:
  - name_template: >-
      fixloop_{{ .Version }}_{{ .Os }}_{{ .Arch }}
      {{- if not (and (eq .Os .Runtime.Goos) (eq .Arch .Runtime.Goarch)) }}_nogrammars{{ end }}
    files: [LICENSE, README.md, CHANGELOG.md, docs]
    format_overrides:
      - goos: windows
        formats: [zip]

changelog:
  disable: true
