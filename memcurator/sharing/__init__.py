"""Export, import and team sync through git; the changelog."""
