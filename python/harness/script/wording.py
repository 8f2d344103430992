"""Numbers as the reports write them."""


def scaled(value: float, units: tuple[tuple[str, float], ...]) -> str:
    name, size = next((unit for unit in units if abs(value) >= unit[1]), units[-1])
    number = value / size
    return f"{number:.{0 if number >= 100 else 1 if number >= 10 else 2}f} {name}"


def duration(seconds: float) -> str:
    return scaled(seconds, (("min", 60), ("s", 1), ("ms", 1e-3), ("µs", 1e-6)))


def size(count: float) -> str:
    return scaled(count, (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10), ("B", 1)))


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 'es' if thing.endswith(('s', 'ch')) else 's'}"


def at(place: str) -> str:
    return f" at {place}" if place else ""
