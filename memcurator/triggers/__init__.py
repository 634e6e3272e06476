"""Whether a trigger fires: now, in a hook, or in past sessions, in a backtest.

Hooks import `shell`, `events` and `matcher`, which therefore keep to light parts of the standard
library. `shlex` knows no here-documents, and importing `pathspec` takes as long as a whole hook.
"""
