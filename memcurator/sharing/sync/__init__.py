"""The text that we manage in other people's files, and how it is kept in step with the store."""
