"""Matching a trigger against an event, for the hooks and for the backtest."""
