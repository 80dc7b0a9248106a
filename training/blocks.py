"""Seeded pieces of interface. None holds text over text; many are made to look as if they did.

Class `art` marks what is no text, and class `opaque` what hides the text below it.
"""

from __future__ import annotations

import colorsys
import html
import random
import re

from wording import MONO_FONTS, Writer

STYLE = """
*{box-sizing:border-box}body{margin:0;display:flex;flex-wrap:wrap}
section{position:relative;overflow:hidden;flex:none;isolation:isolate}
p,pre{margin:0 0 .6em}.row{display:flex;gap:.9em;align-items:center;white-space:nowrap}
.row>*{flex:none}.over{position:absolute}.cut{overflow:hidden;white-space:nowrap}
table{border-collapse:collapse;white-space:nowrap;width:100%}
"""


class Block:
    def __init__(self, rng: random.Random, width: int, height: int) -> None:
        self.rng, self.width, self.height = rng, width, height
        self.writer = Writer(rng)
        self.dark = rng.random() < 0.38
        hue, tint = rng.random(), rng.choice([0, 0.1, 0.2, 0.4])
        self.paper = self.shade(hue, rng.choice([0, 0, 0.02, 0.04, 0.08]), tint)
        self.card = self.shade(hue, rng.choice([0, 0.04, 0.08]), tint)
        self.rule = self.shade(hue, rng.uniform(0.08, 0.3), tint)
        self.ink = self.shade(hue, rng.uniform(0.78, 1), tint)
        self.muted = self.shade(hue, rng.uniform(0.45, 0.72), tint / 2)
        self.accent = self.vivid()
        if rng.random() < 0.08:
            self.paper = self.card = self.vivid()
            self.ink = self.muted = self.accent = self.shade(hue, 0, 0)

    def shade(self, hue: float, depth: float, saturation: float) -> str:
        """A colour that lies `depth` of the way from the theme's paper to its ink."""
        light = 0.06 + 0.94 * depth if self.dark else 1 - depth
        red, green, blue = (round(255 * c) for c in colorsys.hls_to_rgb(hue, light, saturation))
        return f"#{red:02x}{green:02x}{blue:02x}"

    def vivid(self) -> str:
        rng = self.rng
        return self.shade(rng.random(), rng.uniform(0.55, 0.72), rng.uniform(0.5, 1))

    def html(self) -> str:
        rng = self.rng
        size = rng.choice([10, 11, 12, 12, 13, 13, 14, 14, 14, 15, 15, 15, 16, 16, 16, 18, 20, 24])
        parts = {self.prose: 5, self.heading: 4, self.table: 3, self.controls: 4, self.code: 1.5}
        parts |= {self.chart: 1.5, self.clipped: 2, self.figures: 1.5, self.picture: 1.5}
        body = "".join(part() for part in rng.choices(list(parts), list(parts.values()), k=7))
        backdrop = self.scatter() if rng.random() < 0.1 else ""
        overlay = self.overlay() if rng.random() < 0.3 else ""
        paper = self.pattern() if rng.random() < 0.1 else self.paper
        direction = "rtl" if self.writer.locale in ("ar_AA", "he_IL") else "ltr"
        return (
            f'<section dir={direction} lang={self.writer.locale.replace("_", "-")} style="'
            f"width:{self.width}px;height:{self.height}px;background:{paper};color:{self.ink};"
            f"padding:{rng.randint(4, 20)}px;font:{size}px/{rng.uniform(1.15, 1.7):.2f} "
            f"'{self.writer.font()}'\">{backdrop}{body}{overlay}</section>"
        )

    def pattern(self) -> str:
        rng, step, angle = self.rng, self.rng.randint(4, 24), self.rng.choice([0, 45, 90, 135, 60])
        faint = self.vivid() + rng.choice(["20", "38", "50"])
        stripes = f"{faint} 0 {rng.choice([1, 2, step // 2])}px,#0000 0 {step}px"
        layers = [
            f"repeating-linear-gradient({angle}deg,{stripes})",
            f"repeating-linear-gradient({angle + 90}deg,{stripes})",
            f"radial-gradient({faint} 2px,#0000 2.5px) 0 0/{step}px {step}px",
            f"linear-gradient({angle}deg,{faint},{self.vivid()}60)",
        ]
        return ",".join([*rng.sample(layers, rng.randint(1, 3)), self.paper])

    def icon(self) -> str:
        rng = self.rng
        font, first, last = rng.choice(
            [
                ("FontAwesome", 0xF000, 0xF2B0),
                ("Material Design Icons", 0xF001, 0xF600),
                ("Noto Color Emoji", 0x1F330, 0x1F64F),
                ("DejaVu Sans", 0x2600, 0x27BF),
                ("DejaVu Sans", 0x2190, 0x22FF),
            ]
        )
        glyph = chr(rng.randint(first, last)) * rng.choice([1, 1, 1, 1, 5])
        look = f"font:{rng.choice([1, 1, 1.2, 1.6])}em/1 '{font}';color:{self.colour()}"
        return f'<span class=art style="{look}">{glyph}</span>'

    def colour(self) -> str:
        return self.rng.choice([self.ink, self.ink, self.ink, self.muted, self.muted, self.accent])

    def inline(self, text: str) -> str:
        rng = self.rng
        line = rng.choice(["", "", "", "", "wavy", "double", "dotted", self.vivid(), "2px"])
        look = rng.choice(
            [
                "font-weight:700",
                "font-weight:700",
                "font-style:italic",
                "font-style:italic;font-weight:700",
                f"text-decoration:line-through {line}",
                f"text-decoration:line-through;color:{self.colour()}",
                f"text-decoration:underline {line};color:{self.colour()}",
                f"text-decoration:underline;text-decoration-skip-ink:none;color:{self.accent}",
                f"background:{self.vivid()}50",
                f"font:.9em '{rng.choice(MONO_FONTS)}';background:{self.rule};padding:0 3px",
                f"vertical-align:{rng.choice(['super', 'sub'])};font-size:.75em",
                "font-variant:small-caps",
                f"letter-spacing:{rng.uniform(-0.06, 0.2):.2f}em",
                f"text-transform:uppercase;font-weight:{rng.choice([400, 700])}",
                f"color:{self.colour()}",
            ]
        )
        return f'<span style="{look}">{text}</span> '

    def prose(self) -> str:
        rng, runs = self.rng, []
        for _ in range(rng.randint(1, 4)):
            text = self.writer.sentences(1)
            runs.append(self.inline(text) if rng.random() < 0.3 else text)
            if rng.random() < 0.2:
                runs.append(rng.choice([self.icon(), self.inline(self.writer.label())]))
            if rng.random() < 0.04:
                runs.append(f"<ruby>{self.writer.words(1, 1)}<rt>{self.writer.word()}</ruby>")
        look = rng.choice(["", "", "", "line-height:1.05", "text-align:center", "font-weight:300"])
        return f'<p style="color:{self.colour()};{look}">{"".join(runs)}</p>'

    def effect(self) -> str:
        rng = self.rng
        shift, other = rng.randint(1, 4), rng.choice([self.vivid(), self.rule, "#0008"])
        return rng.choice(
            [
                f"text-shadow:{shift}px {shift}px 0 {other}",
                f"text-shadow:1px 1px 0 {other},2px 2px 0 {other},3px 3px 0 {other}",
                f"text-shadow:0 {shift}px {rng.randint(2, 8)}px #000a",
                f"text-shadow:0 0 {rng.randint(3, 12)}px {self.accent}",
                f"-webkit-text-stroke:1px {self.vivid()}",
                f"-webkit-text-stroke:1px {self.ink};-webkit-text-fill-color:transparent",
                "text-decoration:line-through",
                "font-style:italic",
            ]
        )

    def heading(self) -> str:
        rng = self.rng
        size = rng.choice([14, 16, 17, 18, 20, 22, 24, 26, 28, 32, 36, 44, 56, 72])
        upper = rng.random() < 0.25
        tight = 0.85 if upper else 0.95
        leading = rng.uniform(tight if self.writer.locale == "en_US" else 1.1, 1.3)
        look = f"font-size:{size}px;font-weight:{rng.choice([400, 600, 700, 700, 900])};"
        look += f"line-height:{leading:.2f};letter-spacing:{rng.choice([0, 0, 0, -0.02, -0.04])}em;"
        look += f"text-transform:{'uppercase' if upper else 'none'};margin:.2em 0 .35em;"
        look += self.effect() if rng.random() < 0.25 else ""
        return f'<p style="color:{self.colour()};{look}">{self.writer.words(2, 5)}</p>'

    def table(self) -> str:
        rng = self.rng
        border = rng.choice(["border-bottom", "border-bottom", "border"])
        cell = (
            f"{border}:1px solid {self.rule};padding:{rng.randint(0, 9)}px {rng.randint(3, 12)}px"
        )
        columns = [
            (rng.choice([self.writer.label, self.writer.number]), self.colour(), weight)
            for weight in rng.choices([400, 400, 700], k=5)
        ]
        rows = [
            "".join(
                f'<td style="{cell};color:{colour};font-weight:{weight}">{write()}'
                for write, colour, weight in columns
            )
            for _ in range(rng.randint(2, 5))
        ]
        return f"<table><tr>{'<tr>'.join(rows)}</table>"

    def control(self) -> str:
        rng, text = self.rng, self.writer.label()
        box = f"padding:{rng.randint(0, 8)}px {rng.randint(4, 14)}px;"
        box += f"border-radius:{rng.choice([0, 4, 8, 20])}px"
        dot = (
            f"border-radius:50%;width:2.2em;line-height:2.2em;text-align:center;color:{self.paper}"
        )
        faces = "".join(
            f'<b class=opaque style="{dot};display:inline-block;background:{self.vivid()};'
            f'outline:2px solid {self.paper};margin-right:-.6em;position:relative">'
            f"{''.join(rng.choices('ABDEJKLMNPRSTW', k=2))}</b>"
            for _ in range(rng.randint(1, 4))
        )
        badge = (
            f'<b class=opaque style="position:relative;top:-.7em;left:-.7em;padding:0 .4em;'
            f'font-size:.7em;border-radius:1em;background:#d22;color:#fff">{rng.randint(1, 99)}</b>'
        )
        return rng.choice(
            [
                f'<span style="color:{self.colour()}">{text}</span>',
                f"<span>{self.inline(text)}</span>",
                f'<span style="{box};background:{self.accent};color:{self.paper}">{text}</span>',
                f'<span style="{box};border:1px solid {self.muted}">{text}</span>',
                f'<span style="{box};border:1px solid {self.rule};font-size:.85em">{text}</span>',
                f"<span>{self.icon()}{rng.choice(['', ' '])}{text}</span>",
                f"<span>{rng.choice([self.icon(), text])}{badge}</span>",
                f"<span>{faces}</span>",
                f"<input class=art type={rng.choice(['checkbox', 'radio', 'range'])} checked>",
            ]
        )

    def controls(self) -> str:
        return "".join(
            f"<p class=row>{''.join(self.control() for _ in range(5))}</p>"
            for _ in range(self.rng.randint(1, 2))
        )

    def code(self) -> str:
        rng = self.rng
        colours = [self.ink] * 4 + [rng.choice([self.ink, self.vivid()]) for _ in range(3)]
        body = "".join(
            f'<span style="color:{rng.choice(colours)}">{html.escape(token)}</span>'
            for token in re.findall(r".{1,40}(?:\b|$)|\n|.", "\n".join(self.writer.code(6)))
        )
        font = f"{rng.choice([400, 400, 700])} {rng.randint(10, 15)}px/{rng.uniform(1.05, 1.5):.2f}"
        return f"<pre dir=ltr style=\"font:{font} '{rng.choice(MONO_FONTS)}'\">{body}</pre>"

    def chart(self) -> str:
        rng, marks, labels = self.rng, [], []
        turn = rng.choice([0, 0, -30, -45, -60, -90])
        step = rng.randint(34, 50) if turn else rng.randint(100, 120)
        for x in range(20, self.width, step):
            top = rng.randint(0, 50)
            marks.append(f'<rect x={x} y={top} width=18 height={60 - top} fill="{self.accent}"/>')
            anchor = f'text-anchor=end transform="rotate({turn} {x} 74)"' if turn else ""
            text = html.escape(html.unescape(self.writer.label())[:8])
            labels.append(f"<text x={x} y=74 {anchor}>{text}</text>")
        for _ in range(rng.randint(0, 3)):
            points = " ".join(
                f"{x},{rng.randint(0, 85)}" for x in range(0, 600, rng.randint(5, 70))
            )
            marks.append(f'<polyline points="{points}" fill=none stroke="{self.colour()}"/>')
        return (
            f'<svg width={self.width} height={130 if turn else 88} style="display:block;'
            f'direction:ltr;font-size:{rng.randint(10, 12)}px;color:{self.colour()}" '
            f"fill=currentColor><g class=art>{''.join(marks)}</g>{''.join(labels)}</svg>"
        )

    def clipped(self) -> str:
        """Text that an ellipsis, a scroll box or a sticky header cuts."""
        rng = self.rng
        if rng.random() < 0.4:
            look = (
                f"text-overflow:{rng.choice(['ellipsis', 'clip'])};width:{rng.randint(60, 200)}px"
            )
            cells = (
                f'<span class=cut style="{look}">{self.writer.words(6, 9)}</span>' for _ in "abc"
            )
            return f'<p class=row style="gap:{rng.randint(0, 12)}px">{"".join(cells)}</p>'
        inner = rng.choice([self.prose, self.heading, self.table])()
        return (
            f'<div style="line-height:1.2">{self.writer.words(2, 5)}</div>'
            f'<div class=window style="overflow:hidden;height:{rng.randint(20, 60)}px">'
            f'<div style="margin-top:-{rng.randint(6, 20)}px">{inner}</div></div>'
        )

    def figures(self) -> str:
        cards = "".join(
            f'<div style="background:{self.card};border:1px solid {self.rule};padding:8px">'
            f'<div style="color:{self.muted}">{self.writer.words(1, 2)}</div>'
            f'<b style="font-size:{self.rng.uniform(1.2, 2.2):.1f}em;line-height:1.15">'
            f"{self.inline(self.writer.number())}{self.writer.number()}</b></div>"
            for _ in range(3)
        )
        return f"<div class=row>{cards}</div>"

    def picture(self) -> str:
        """Textures, skeleton bars, bar codes and drawings, with or without a caption."""
        rng, height, roll = self.rng, self.rng.randint(40, 110), self.rng.random()
        if roll < 0.3:
            fill, thick = rng.choice([self.rule, self.muted]), rng.randint(5, 16)
            shapes = "".join(
                f'<rect x={x} y={y} width={rng.randint(20, 75)} height={thick} fill="{fill}" '
                f"rx={thick // 2} />"
                for y in range(0, height, thick + rng.randint(3, 12))
                for x in range(0, self.width, rng.choice([45, 80]))
            )
        elif roll < 0.5:
            side = rng.randint(2, 5)
            tall = rng.choice([side, side, 40])
            cells = [(x, y) for x in range(0, 120, side) for y in range(0, height, tall)]
            path = "".join(
                f"M{x} {y}h{side}v{tall}h-{side}z" for x, y in cells if rng.random() < 0.5
            )
            shapes = f'<path d="{path}" fill="{self.ink}"/>'
        elif roll < 0.75:
            name = f"noise{rng.getrandbits(32)}"
            shapes = (
                f"<filter id={name}><feTurbulence baseFrequency={rng.uniform(0.1, 0.6) ** 2:.3f} "
                f"numOctaves=3 seed={rng.randint(0, 999)} /><feColorMatrix type=saturate "
                f"values={rng.random():.1f} /></filter>"
                f'<rect width=260 height=110 filter="url(#{name})"/>'
            )
        else:
            shapes = "".join(self.doodle(self.width, height, 40) for _ in range(rng.randint(8, 50)))
        size = f"width={self.width} height={height}"
        return f'<svg class=art {size} style="display:block">{shapes}</svg>'

    def doodle(self, width: int, height: int, reach: int) -> str:
        rng = self.rng
        x, y, colour = rng.randint(0, width), rng.randint(0, height), self.vivid()
        steps = " ".join(str(rng.randint(-reach, reach)) for _ in range(4))
        return rng.choice(
            [
                f'<circle cx={x} cy={y} r={rng.randint(1, reach // 2)} fill="{colour}"/>',
                f'<rect x={x} y={y} width={reach} height={rng.randint(2, 6)} fill="{colour}" '
                f'transform="rotate({rng.randint(0, 180)} {x} {y})"/>',
                f'<path d="M{x} {y}q{steps}" fill=none stroke="{colour}" '
                f"stroke-width={rng.randint(1, 3)} />",
            ]
        )

    def scatter(self) -> str:
        rng, reach = self.rng, self.rng.randint(6, 16)
        pieces = "".join(self.doodle(self.width, self.height, reach) for _ in range(250))
        return (
            f'<svg class="art over" width={self.width} height={self.height} '
            f'style="inset:0;z-index:{rng.choice([-1, 1])}">{pieces}</svg>'
        )

    def overlay(self) -> str:
        """A menu, tooltip or dialog, solid or frosted, that cuts through the text below."""
        rng = self.rng
        paper, ink = rng.choice(
            [(self.card, self.ink), (self.paper, self.ink), (self.ink, self.paper)]
        )
        fill = rng.choice([paper] * 4 + [f"{paper}f4", f"{paper}c0;backdrop-filter:blur(8px)"])
        edge = rng.choice(["", f"border:1px solid {self.rule}", "box-shadow:0 4px 14px #0006"])
        items = "<br>".join(self.writer.words(1, 3) for _ in range(rng.randint(1, 5)))
        return (
            f'<div class="opaque over" style="left:{rng.randint(0, self.width // 2)}px;z-index:2;'
            f"top:{rng.randint(0, self.height - 40)}px;padding:{rng.randint(3, 12)}px;color:{ink};"
            f'border-radius:{rng.randint(0, 8)}px;background:{fill};{edge}">{items}</div>'
        )


def page(seed: int, width: int, height: int) -> str:
    """A grid of blocks, each with a theme, language and font of its own."""
    rng = random.Random(seed)
    columns, rows = max(1, round(width / rng.choice([300, 400, 600]))), max(1, height // 300)
    blocks = (Block(rng, width // columns, height // rows).html() for _ in range(columns * rows))
    return f"<!doctype html><meta charset=utf-8><style>{STYLE}</style>{''.join(blocks)}"
