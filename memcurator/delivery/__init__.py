"""Approved memory on its way out: context, changelog, exports, imports and agent set-up."""
