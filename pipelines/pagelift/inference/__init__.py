"""Run models: find their files, choose a backend and a device, and keep inputs to their shapes."""

import os

from pagelift.system.launch import NO_TELEMETRY

# Both runtimes read their switch on import, which can only come after this package's.
os.environ.update(NO_TELEMETRY)
