"""Wrappers that run arrays through each inference runtime. No other module imports a runtime."""
