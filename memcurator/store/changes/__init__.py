"""The rules of upkeep: what each change does to memory. `curation.plan` is the way in."""
