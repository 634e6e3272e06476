"""How each rule has fared in the sessions that a model has read, and what to do about it."""
