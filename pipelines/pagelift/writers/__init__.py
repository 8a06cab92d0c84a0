"""Every output format, as pure functions of Page records."""
