"""Asking a model: who may be asked, the clients, and the one job that runs any task."""
