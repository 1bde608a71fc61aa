"""Realistic secrets, made up at run time so that no scanner finds one in this repository."""

import random
from string import ascii_letters, ascii_uppercase, digits

_chance = random.Random(3)
_BASE64, _HEX = f"{ascii_letters}{digits}+/", "0123456789abcdef"


def _noise(length, alphabet=ascii_letters + digits):
    return "".join(_chance.choices(alphabet, k=length))


def _key_block(kind):
    body = "\n".join([_noise(64, _BASE64), _noise(64, _BASE64), _noise(22, _BASE64)])
    return f"-----BEGIN {kind}-----\n%s\n-----END {kind}-----", body


_TEMPLATES = {
    "github": ("use('%s')", "ghp_" + _noise(36)),
    "github, fine-grained": ("use('%s')", f"github_pat_{_noise(22)}_{_noise(59)}"),
    "gitlab": ("use('%s')", "glpat-" + _noise(20)),
    "openai": ("use('%s')", f"sk-proj-{_noise(20)}_{_noise(30)}"),
    "openai-like, hexadecimal": ("use('%s')", "sk-" + _noise(32, _HEX)),
    "stripe": ("use('%s')", "sk_live_" + _noise(24)),
    "slack": ("use('%s')", f"xoxb-{_noise(12, digits)}-{_noise(24)}"),
    "slack hook": (
        "https://hooks.slack.com/services/%s",
        f"T{_noise(8)}/B{_noise(8)}/{_noise(24)}",
    ),
    "hugging face": ("use('%s')", "hf_" + _noise(34, ascii_letters)),
    "groq": ("use('%s')", "gsk_" + _noise(52)),
    "npm": ("use('%s')", "npm_" + _noise(36)),
    "google": ("maps?key=%s&v=3", "AIza" + _noise(35)),
    "aws id": ("use('%s')", "AKIA" + _noise(16, ascii_uppercase + digits)),
    "aws secret": ("use('%s')", _noise(40, _BASE64)),
    "azure": ("AccountName=shop;AccountKey=%s==;Suffix=core", _noise(86, _BASE64)),
    "jwt": ("use('%s')", f"eyJ{_noise(30)}.eyJ{_noise(40)}.{_noise(43)}"),
    "address": ("postgres://shop:%s@db/shop", _noise(12)),
    "address with no user": ("redis://:%s@cache:6379", _noise(12)),
    "connection string": ("Server=db;User Id=sa;Password=%s;Encrypt=true", _noise(11) + "7"),
    "query": ("get('/v1/items?api_key=%s&page=2')", _noise(32, _HEX)),
    "bearer": ("curl -H 'Authorization: Bearer %s'", _noise(32, _HEX)),
    "basic": ("Authorization: Basic %s", _noise(23) + "4"),
    "assignment": ('db_password = "%s"', _noise(12, ascii_letters)),
    "annotated": ('SECRET_KEY: str = "%s"', _noise(40, ascii_letters + "!@#$%^&*(-_=+)")),
    "comparison": ("if password == '%s':", _noise(12, ascii_letters).lower()),
    "compared token": ("if token == '%s':", _noise(32, _HEX)),
    "json": ('{"clientSecret": "%s"}', _noise(24)),
    "go": ('apiKey := "%s"', _noise(32, _HEX)),
    "argument": ('os.getenv("API_TOKEN", "%s")', _noise(32, _HEX)),
    "shell": ("export DB_PASSWORD=%s", _noise(12, ascii_letters).lower()),
    "shell, before a command": ("PGPASSWORD=%s psql shop", _noise(11) + "7"),
    "option": ("mysql --password=%s shop", _noise(11) + "7"),
    "yaml": ("  password: %s", _noise(11) + "7"),
    "yaml with a comment": ("  password: %s  # rotate", _noise(11) + "7"),
    "ini": ("api_key = %s", _noise(32, _HEX)),
    "xml": ("<password>%s</password>", _noise(12)),
    "private key": _key_block("RSA PRIVATE" + " KEY"),
    "pgp key": _key_block("PGP PRIVATE" + " KEY BLOCK"),
}
# By kind, some text and the secret in it.
SECRETS = {kind: (text % secret, secret) for kind, (text, secret) in _TEMPLATES.items()}
