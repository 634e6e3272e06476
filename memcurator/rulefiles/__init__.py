"""Rule files such as CLAUDE.md: the one parser, which agent loads which, and edits to them."""
