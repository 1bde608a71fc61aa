"""Summarise a day of temperature readings for each weather station."""

from dataclasses import dataclass

LOG = """\
harbour,06:00,11.5
ridge,06:00,3.0
airfield,06:00,8.2
harbour,12:00,16.0
ridge,12:00,NA
airfield,12:00,19.4
harbour,18:00,14.2
ridge,18:00,7.4
airfield,18:00,15.1
ridge,23:00,-1.4
"""


@dataclass(frozen=True)
class Reading:
    station: str
    time: str
    celsius: float | None


def parse_log(text):
    """Parse `station,time,celsius` lines. NA marks a missed measurement."""
    readings = []
    for line in text.splitlines():
        station, time, value = line.split(",")
        readings.append(Reading(station, time, None if value == "NA" else float(value)))
    return readings


def temperatures(readings, station):
    """Return a list of the station's temperatures, without missed measurements."""
    return (
        r.celsius
        for r in readings
        if r.station == station and r.celsius is not None
    )


def extremes(values):
    """Return the lowest and the highest of one or more values."""
    return min(values), max(values)


def describe(station, values):
    """Format one report line: low, high and mean, each to one decimal place."""
    low, high = extremes(values)
    mean = sum(values) / len(values)
    frost = "  frost" if low < 0 else ""
    return f"{station:<10} low {low:5.1f}  high {high:5.1f}  mean {mean:5.1f}{frost}"


def main():
    readings = parse_log(LOG)
    stations = sorted({r.station for r in readings})
    print(f"{len(readings)} readings from {len(stations)} stations")
    for station in stations:
        print(describe(station, temperatures(readings, station)))
    print("missed:", sum(r.celsius is None for r in readings))


if __name__ == "__main__":
    main()
