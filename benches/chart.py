"""Draws speed ratios as bars on a logarithmic axis."""
from math import log2

ROW, LEFT, PER_DOUBLING, LOWEST, HIGHEST = 16, 230, 80, -1, 5


def x_of(ratio: float) -> float:
    return LEFT + PER_DOUBLING * (min(max(log2(ratio), LOWEST), HIGHEST) - LOWEST)


def svg(ratios: dict[str, float]) -> str:
    width, height = x_of(2**HIGHEST) + 50, ROW * (len(ratios) + 2)
    parts = [f'<rect width="{width:.0f}" height="{height}" fill="white"/>']
    for power in range(LOWEST, HIGHEST + 1):
        x = x_of(2**power)
        parts.append(f'<path d="M{x:.0f} {ROW}V{height}" stroke="{"#ddd" if power else "#333"}"/>')
        parts.append(f'<text x="{x:.0f}" y="12" text-anchor="middle">{2**power:g}</text>')
    for row, (name, ratio) in enumerate(ratios.items(), 2):
        start, end = sorted([x_of(1), x_of(ratio)])
        y, colour = ROW * row, "#2a7ab0" if ratio >= 1 else "#c8552d"
        parts.append(
            f'<text x="4" y="{y}">{name}</text>'
            f'<rect x="{start:.0f}" y="{y - 10}" width="{end - start:.0f}" height="12" fill="{colour}"/>'
            f'<text x="{end + 4:.0f}" y="{y}">{ratio:.2f}</text>'
        )
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" font-family="sans-serif" font-size="11">'
    return "\n".join([head, *parts, "</svg>\n"])
