"""Work out the effective settings of each deployment environment."""

import copy

DEFAULTS = {
    "replicas": 1,
    "database": {"host": "localhost", "pool": 5, "tls": False},
    "logging": {"level": "info", "format": "text"},
}

OVERRIDES = {
    "production": {
        "replicas": 6,
        "database.host": "db-main",
        "database.pool": 40,
        "database.tls": True,
        "logging.format": "json",
    },
    "staging": {"replicas": 2, "database.host": "db-staging"},
    "development": {"logging.level": "debug"},
}


def assign(settings, path, value):
    """Set the entry at a dotted path, in place. Unknown paths raise KeyError."""
    *sections, name = path.split(".")
    for section in sections:
        settings = settings[section]
    if name not in settings:
        raise KeyError(path)
    settings[name] = value


def resolve(environment):
    """Return the defaults with this environment's own overrides applied."""
    settings = copy.copy(DEFAULTS)
    for path, value in OVERRIDES[environment].items():
        assign(settings, path, value)
    return settings


def flatten(settings, prefix=""):
    """Yield (dotted path, value) for every setting, in alphabetical order."""
    for name, value in sorted(settings.items()):
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def connections(settings):
    """Return the most database connections all replicas can hold together."""
    return settings["replicas"] * settings["database"]["pool"]


def main():
    for environment in OVERRIDES:
        settings = resolve(environment)
        print(f"[{environment}]")
        for path, value in flatten(settings):
            print(f"  {path} = {value}")
        print(f"  up to {connections(settings)} connections")


if __name__ == "__main__":
    main()
