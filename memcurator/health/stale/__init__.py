"""Rules that have outlived the code they cite."""
