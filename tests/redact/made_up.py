"""Secrets are built at run time, so that no scanner takes a test for a leak."""

import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def pem(edge):
    return f"-----{edge} RSA PRIVATE " + "KEY-----"


HEX = noise(40, "0123456789abcdef")
UUID = "3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d"
