# shellcheck shell=bash disable=SC2154

# node:test differs between Node 20 and 22, so some tests need the newer one. Debian's is too old for either.
export FIXLOOP_NODE22="$tools/node22/bin"
if [[ "$(node --version 2>/dev/null)" == v22.* ]]; then
  FIXLOOP_NODE22="$(dirname "$(command -v node)")"
elif [ ! -x "$FIXLOOP_NODE22/node" ]; then
  conda_install "$tools/node22" nodejs=22.22.3
fi
command -v npm >/dev/null || export PATH="$FIXLOOP_NODE22:$PATH"

# Each folder of .ci/npm is one pinned set of packages. casetest.NodeModules finds them.
export FIXLOOP_NPM_SETS="$tools/npm"
install_npm_set() {
  local folder="$FIXLOOP_NPM_SETS/$1"
  local files
  files=$(find ".ci/npm/$1" -type f -exec cksum {} + | sort)
  cmp -s - "$folder/installed" <<<"$files" && return
  mkdir -p "$folder"
  cp -R ".ci/npm/$1/." "$folder"
  (cd "$folder" && npm ci --no-audit --no-fund --ignore-scripts --loglevel=error && echo "$files" >installed)
}
# The oldest and the newest Node, for the versions of node:test.
install_node() {
  local folder="$FIXLOOP_NPM_SETS/node${1%%.*}"
  [ "$("$folder/bin/node" --version 2>/dev/null)" = "v$1" ] || conda_install "$folder" "nodejs=$1"
}
npm_installs=()
for npm_set in .ci/npm/*/; do
  install_npm_set "$(basename "$npm_set")" &
  npm_installs+=($!)
done
install_node 18.20.5
install_node 26.10.0
apt_install chromium
for npm_install in "${npm_installs[@]}"; do wait "$npm_install"; done

js_tools="$FIXLOOP_NPM_SETS/tools/node_modules"
NODE_PATH="$js_tools" "$js_tools/.bin/eslint" --config .ci/eslint.config.cjs --max-warnings 0 internal
"$js_tools/.bin/tsc" --project .ci/tsconfig.json --typeRoots "$js_tools/@types"
