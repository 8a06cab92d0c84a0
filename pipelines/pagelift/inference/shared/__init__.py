"""Shared engines: one process for each GPU runs the models for all page workers.

The run's main process listens on a private socket, and starts the engine process when a worker first
connects (supervisor.py). A worker makes one connection for each request (client.py). The engine process
gathers all workers' pictures into batches (batching.py), and runs them one at a time (server.py).
"""
