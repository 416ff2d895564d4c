"""Draws the main workloads' speeds as an SVG bar chart."""

from collections.abc import Iterator

from rounds import Result

ENGINES = {  # The colours are told apart with any kind of colour blindness.
    "weir": ("weir", "#0072b2"),
    "kafka-streams": ("Kafka Streams", "#e69f00"),
    "flink": ("Flink SQL", "#cc79a7"),
    "copy": ("Copy loop, which computes nothing", "#bbbbbb"),
}
WIDTH = 720
LEFT = 90
TOP = 60
LONGEST_BAR = 560
BAR_HEIGHT = 12
GAP = 14


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{content}</text>'


def rectangle(x: float, y: float, width: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{BAR_HEIGHT - 1}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def legend() -> Iterator[str]:
    yield text(LEFT, 20, "Thousands of records for each CPU second", 'font-size="14"')
    x = LEFT
    for label, colour in ENGINES.values():
        yield rectangle(x, 32, BAR_HEIGHT, colour)
        yield text(x + 16, 42, label)
        x += 40 + 6 * len(label)


def draw(results: list[Result]) -> str:
    speeds = {
        result.name: {name: result.records / f["cpu_s"] for name, f in result.engines.items()}
        for result in results
    }
    highest = max(speed for by_engine in speeds.values() for speed in by_engine.values())
    shapes = list(legend())
    y = TOP
    for workload, by_engine in speeds.items():
        middle = y + len(by_engine) * BAR_HEIGHT / 2 + 4
        shapes.append(text(LEFT - 8, middle, workload, 'text-anchor="end" font-size="13"'))
        for engine, speed in by_engine.items():
            length = LONGEST_BAR * speed / highest
            shapes.append(rectangle(LEFT, y, length, ENGINES[engine][1]))
            shapes.append(text(LEFT + length + 4, y + BAR_HEIGHT - 2, f"{speed / 1000:,.0f}"))
            y += BAR_HEIGHT
        y += GAP
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}"'
    opening = f'<svg {frame} font-family="sans-serif" font-size="11">'
    background = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([opening, background, *shapes, "</svg>\n"])
