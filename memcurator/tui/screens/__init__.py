"""One module a screen. What a screen prints is in the `_view` module beside it."""
