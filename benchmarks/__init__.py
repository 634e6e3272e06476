"""Speed and memory, measured on generated data. Run `python -m benchmarks --help`."""
