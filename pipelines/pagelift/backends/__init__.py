"""Arrays in, arrays out. These modules are the only importers of an inference runtime."""

import os

# Both runtimes read their switch on import, which can only come after this package's.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
