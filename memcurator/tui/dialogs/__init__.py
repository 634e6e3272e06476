"""Questions and previews that open over a screen."""
