"""On Windows, press Ctrl-C in the console of the process whose id is given."""

import ctypes
import signal
import sys

kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)  # this process is not meant
assert kernel.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)
