"""Search what past sessions were about, and then what was said in them."""
