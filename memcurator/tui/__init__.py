"""The terminal app: it shows state and passes on keys. The rules live in the layers below."""
