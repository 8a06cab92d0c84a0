#!/usr/bin/env bash
# Run Windows' own Python, with Windows' wheels, under Wine. Run it from the project's root.
#
#   tools/windows.sh DIR set-up              build a system in DIR, with pagelift in a virtual environment
#   tools/windows.sh DIR python ARGUMENT...  run that environment's Python
#
# It needs root, debootstrap, micromamba and uv. The system is Debian 13, since onnxruntime and pydantic need Wine 10.
# Use DIR for one project folder at a time: runs share a Wine server, which sees only the folder of the first.
set -euo pipefail
system=$(realpath -m "$1")
action=$2
shift 2

# Windows sees the project as Z:\project. NumPy needs Microsoft's C runtime (ucrtbase), which comes with this Python.
wine() {
    mkdir -p "$system/project"
    unshare --mount bash -ec '
        mount -t proc proc "$0/proc"
        mount --rbind /dev "$0/dev"
        mount --rbind /sys "$0/sys"
        mount --bind "$PWD" "$0/project"
        exec chroot "$0" env -i -C /project PATH=/usr/bin:/bin HOME=/root LANG=C.UTF-8 XDG_RUNTIME_DIR=/tmp \
            WINEDEBUG=-all "WINEDLLOVERRIDES=mscoree=;mshtml=;ucrtbase=n,b" "WINEPATH=Z:\py;Z:\py\Library\bin" \
            ORT_DISABLE_TELEMETRY=1 OPENVINO_TELEMETRY_OPTOUT=1 HF_HUB_OFFLINE=1 PYTHONUTF8=1 wine "$@"
    ' "$system" "$@"
}

set_up() {
    if [ ! -L "$system/usr/bin/wine" ]; then
        debootstrap --variant=minbase --include=wine,wine64 trixie "$system" >/dev/null
    fi
    if [ ! -e "$system/py/python.exe" ]; then
        micromamba create -y -q -p "$system/py" --platform win-64 -c conda-forge python=3.12
    fi
    wine /py/python.exe -m venv --without-pip /venv
    uv pip install -q --target "$system/venv/Lib/site-packages" --python-platform x86_64-pc-windows-msvc \
        --python-version 3.12 -c constraints.txt -r pyproject.toml \
        --extra dev --extra formula --extra mcp --extra openvino --extra paddle --extra serve --extra vlm pip hatchling editables
    # Only Windows' pip makes pagelift.exe.
    wine /venv/Scripts/python.exe -m pip install -q --no-index --no-deps --no-build-isolation -e .
}

case $action in
    set-up) set_up ;;
    python) wine /venv/Scripts/python.exe "$@" ;;
    *) echo "unknown action: $action" >&2; exit 2 ;;
esac
