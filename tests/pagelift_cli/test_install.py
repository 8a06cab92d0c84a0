"""Adding extras, with a stand-in for the installer; and running with no home folder."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from pagelift.records.errors import UnavailableError
from pagelift_cli.commands import install
from tests.helpers import home_at, pages_of, run, text_png


@pytest.fixture
def commands(monkeypatch):
    given = []
    answer = SimpleNamespace(returncode=0, stdout=b"Would install nvidia_cudnn_cu13-9.29.0.40", stderr=b"")
    monkeypatch.setattr(subprocess, "run", lambda command, **_: given.append(command) or answer)
    monkeypatch.setattr(install, "cudnn_wheels", lambda: {"nvidia-cudnn-cu13"})
    monkeypatch.setattr(install.metadata, "version", lambda _: "1.32")
    monkeypatch.setattr(install, "onnxruntime_has_cuda", lambda: True)
    return given


def test_the_cpu_build_goes_only_once_the_gpu_build_is_there(commands):
    install.install_extras(["gpu"], None)
    assert {tuple(command[:3]) for command in commands} == {(sys.executable, "-m", "pip")}
    assert [command[3:] for command in commands] == [
        ["install", "--dry-run", "onnxruntime-gpu[cuda,cudnn]"],
        ["install", "onnxruntime-gpu[cuda,cudnn]"],
        ["uninstall", "--yes", "onnxruntime"],
        ["install", "--force-reinstall", "--no-deps", "onnxruntime-gpu==1.32"],
    ]


def test_nothing_is_installed_over_another_runtimes_cudnn(commands, monkeypatch):
    monkeypatch.setattr(install, "cudnn_wheels", lambda: {"nvidia-cudnn-cu12"})
    with pytest.raises(UnavailableError, match="nvidia-cudnn-cu12 and nvidia-cudnn-cu13 would overwrite"):
        install.install_extras(["gpu"], None)
    assert all("--dry-run" in command for command in commands)


def test_without_pip_uv_installs_into_this_python(commands, monkeypatch):
    monkeypatch.setattr(install, "find_spec", lambda _: None)
    monkeypatch.setattr(install.shutil, "which", lambda name: name)
    install.install_extras(["ray"], None)
    assert commands == [["uv", "pip", "install", "--python", sys.executable, "ray>=2.40"]]
    monkeypatch.setattr(install.shutil, "which", lambda _: None)
    with pytest.raises(UnavailableError, match="no pip"):
        install.install_extras(["ray"], None)


def test_an_unknown_extra_is_named():
    assert "did you mean 'serve'" in run("install", "server", status=2).stderr


def test_paddles_layout_model_needs_no_home(tmp_path):
    (tmp_path / "file").touch()
    picture, flags = text_png(tmp_path / "a.png", "North quay"), ("--model", "layout=PicoDet_layout_1x")
    (page,) = pages_of(
        picture, *flags, "--cache-dir", tmp_path / "cache", env=home_at(tmp_path / "file" / "home")
    )
    assert page["stages"]["layout"]["model"] == "PicoDet_layout_1x"
