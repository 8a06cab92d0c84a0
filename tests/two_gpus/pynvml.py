"""Stands in for NVIDIA's library, on a machine with two cards."""

import os
from pathlib import Path

NVML_ERROR_LIBRARY_NOT_FOUND = 12


class NVMLError(Exception):
    value = 4  # no permission


def nvmlInit():
    if probed := os.getenv("NOTE_PROBING_IN"):
        Path(probed).touch()


def nvmlShutdown():
    pass


def nvmlSystemGetDriverVersion():
    return "580.1"


def nvmlDeviceGetCount():
    return 2


def nvmlDeviceGetHandleByIndex(index):
    if str(index) in os.getenv("REFUSED_GPUS", ""):
        raise NVMLError("Insufficient Permissions")
    return index


def nvmlDeviceGetUUID(card):
    return ["GPU-aa", "GPU-bb"][card]


def nvmlDeviceGetName(_card):
    return "Tesla T4"


def nvmlDeviceGetCudaComputeCapability(_card):
    return 7, 5
