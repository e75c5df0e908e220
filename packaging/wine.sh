#!/usr/bin/env bash
# Checks bneditor with Windows' Python under Wine, on Debian 12.
#
#   packaging/wine.sh FOLDER setup             makes the Windows environment in FOLDER
#   packaging/wine.sh FOLDER install           puts this checkout into it again
#   packaging/wine.sh FOLDER self-test
#   packaging/wine.sh FOLDER test [OPTIONS]    runs the suite, with any of pytest's options
#   packaging/wine.sh FOLDER bundle            builds the bundle, and runs its self-test
#   packaging/wine.sh FOLDER python ARGUMENTS  such as: python -m bneditor, for the window
#
# It needs micromamba, a display, and the packages wine, wine64, fonts-wine,
# fonts-dejavu-core and binutils-mingw-w64-x86-64.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
folder=$(realpath -m "${1:?Name a folder}")
action=${2:?Name an action}
shift 2
packages=$folder/python/Lib/site-packages

export WINEPREFIX=$folder/prefix WINEDEBUG=-all LANG=C.UTF-8
export WINEPATH="Z:$folder/python;Z:$folder/python/Library/bin"
export WINEDLLOVERRIDES='mscoree=;mshtml=;ucrtbase=n,b;winedbg.exe=d;mscms=n'

# Under Wine, Python starts only if its streams are pipes.
python() { wine "$folder/python/python.exe" "$@" </dev/null 2>&1 | cat; }

fetch() {
    python3 -m pip install --quiet --target "$packages" --upgrade --only-binary=:all: \
        --platform win_amd64 --python-version 3.12 "$@"
}

copy_and_build() {
    rm -rf "$folder/checkout" "$folder/wheel"
    mkdir -p "$folder/checkout"
    git -C "$checkout" ls-files -z | tar -C "$checkout" --null -T - -c | tar -C "$folder/checkout" -x
    [ ! -d "$checkout/../shared" ] || ln -sfn "$(realpath "$checkout/../shared")" "$folder/shared"
    python3 -m pip wheel --quiet --no-deps -w "$folder/wheel" "$folder/checkout"
    rm -rf "$folder/checkout/build" "$folder"/checkout/*.egg-info
    # The tests import the copy, which needs these where the wheel has them.
    cp -r "$folder/checkout/resources" "$folder/checkout/bneditor/resources"
    cp -r "$folder/checkout/docs" "$folder/checkout/bneditor/manual"
}

# Wine 8 lacks three libraries of Windows 10, or parts of them. These stand in.
add_system_libraries() {
    local tools=x86_64-w64-mingw32 system=$WINEPREFIX/drive_c/windows/system32 icu name
    micromamba create -qy -p "$folder/icu" --platform win-64 -c conda-forge --no-deps icu
    icu=$(find icu/Library/bin -name 'icuuc[0-9]*.dll' -printf '%f' | tr -dc 0-9)
    cp icu/Library/bin/icu{uc,dt}"$icu".dll "$system"
    printf '%s\n' EXPORTS ProcessPrng=advapi32.SystemFunction036 >bcryptprimitives.def
    echo EXPORTS | tee icuuc.def >mscms.def
    $tools-objdump -p "$packages/PySide6/Qt6Core.dll" | grep -oiE 'ucnv_\w+' | sort -u |
        sed "s/.*/&=icuuc$icu.&_$icu/" >>icuuc.def
    printf '%s=nothing\n' GetColorProfileFromHandle CloseColorProfile WcsCreateIccProfile \
        OpenColorProfileW >>mscms.def
    printf '.globl nothing\nnothing: xor %%eax,%%eax\nret\n' | $tools-as -o nothing.o
    for name in bcryptprimitives icuuc mscms; do
        rm -f "$system/$name.dll"
        $tools-ld --shared -e 0 -o "$system/$name.dll" nothing.o $name.def
    done
}

mkdir -p "$folder"
cd "$folder"
case $action in
setup)
    micromamba create -qy -p "$folder/python" --platform win-64 -c conda-forge python=3.12 pip
    cp -a python/lib/python3.12/site-packages/. "$packages" # Pure packages land in lib/.
    rm -r python/lib python/DLLs/_wmi.pyd                   # Wine can't load the latter.
    copy_and_build
    # pip reads a dependency's conditions for Linux, so those for Windows alone are named here.
    fetch "$(echo wheel/*.whl)[test,bundle]" colorama tzdata pefile pywin32-ctypes
    wineboot --init
    wine winecfg -v win10
    add_system_libraries
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold}.ttf "$WINEPREFIX/drive_c/windows/Fonts"
    ;;
install)
    copy_and_build
    fetch --no-deps wheel/*.whl
    ;;
self-test) python -m bneditor self-test "$@" ;;
test) cd checkout && python -m pytest "$@" ;;
bundle)
    python -m PyInstaller -y checkout/packaging/bneditor.spec
    cp python/ucrtbase.dll dist/bneditor # Windows has it whole, and Wine 8 only in part.
    wine dist/bneditor/bneditor.exe self-test </dev/null 2>&1 | cat
    ;;
python) python "$@" ;;
*) echo "There is no action $action." >&2 && exit 2 ;;
esac
