# shellcheck shell=bash disable=SC2154
apt_install wine wine64 binutils zip unzip python3-venv
bash .ci/archives windows_amd64 &
archiving=$!

# A Wine prefix with Node for Windows in C:\node, and this commit's archive in C:\fixloop.
export FIXLOOP_WINE="$tools/wine-node-20.20.0"
if [ ! -f "$FIXLOOP_WINE/installed" ]; then
  rm -rf "$FIXLOOP_WINE"
  # The overrides keep Wine from offering to download .NET and a browser.
  WINEPREFIX="$FIXLOOP_WINE" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' wine winecfg -v win10 &>"$tools/wine.log"

  # Go's programs need a library that Wine 8 lacks. Its one function has an older name elsewhere.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$FIXLOOP_WINE/random.def"
  ld -m i386pep --shared -e 0 -o "$FIXLOOP_WINE/drive_c/windows/system32/bcryptprimitives.dll" "$FIXLOOP_WINE/random.def"

  conda_install "$FIXLOOP_WINE/drive_c/node" --platform win-64 nodejs=20.20.0
  touch "$FIXLOOP_WINE/installed"
fi

wait "$archiving"
unzip -qo dist/fixloop_*_windows_amd64.zip -d "$FIXLOOP_WINE/drive_c/fixloop"
