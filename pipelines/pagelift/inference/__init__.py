"""Run models: find their files, choose a backend and a device, and keep inputs to their shapes."""

import os

# Both runtimes read their switch on import, which can only come after this package's.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
