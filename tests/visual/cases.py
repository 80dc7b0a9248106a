"""Whole pages with real CSS faults, and their look-alikes. They share nothing with `training/`.

`python tests/visual/cases.py FOLDER` writes them as a labelled set for `benchmarks/visual.py`.
"""

import argparse
import json
import random
import tomllib
from pathlib import Path

from PIL import Image, ImageFilter

from donegate.visual import browser

PIECES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SENTENCES, STYLE = PIECES["sentences"], PIECES["style"]
OVERLAPS, LOOK_ALIKES, TEXTLESS = PIECES["overlap"], PIECES["clean"], PIECES["unreadable"]
PALETTES = [  # paper, panel, ink, muted, rule, accent
    "#ffffff #f6f8fa #1f2328 #656d76 #d0d7de #0969da",
    "#f8fafc #ffffff #0f172a #64748b #e2e8f0 #7c3aed",
    "#fdf6e3 #fffdf6 #3b3024 #857560 #e6dcc3 #cb4b16",
    "#0d1117 #161b22 #e6edf3 #8b949e #30363d #58a6ff",
    "#1e1e2e #292a3d #cdd6f4 #9399b2 #45475a #f5c2e7",
]
FONTS = ["Liberation Sans", "Liberation Sans", "DejaVu Sans", "DejaVu Serif", "Liberation Serif"]
VIEWPORTS = [(1280, 720), (1366, 768), (1024, 768), (390, 844), (360, 740)]

DAMAGE = {
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(3.5)),
    "pixelated": lambda image: image.reduce(7).resize(image.size, Image.Resampling.NEAREST),
    "shrunken": lambda image: image.reduce(4),
    "enlarged-thumbnail": lambda image: image.reduce(5).resize(image.size),
    "washed-out": lambda image: Image.blend(image, Image.new("RGB", image.size, "white"), 0.94),
    "darkened": lambda image: Image.blend(image, Image.new("RGB", image.size), 0.95),
}


class Filler(dict):
    """Gives other words each time, and never the same twice in a row."""

    def __init__(self, rng, language):
        self.rng, self.turn = rng, rng.randrange(6)
        self.sentences = SENTENCES[language]
        self.is_dense = language in ("ja", "zh", "ko")

    def __missing__(self, key):
        self.turn += 1
        sentence = self.sentences[self.turn % len(self.sentences)]
        if key == "w":
            start = self.rng.randrange(4)
            words = " ".join(sentence.split()[start + 1 : start + 3]).strip(".").capitalize()
            return sentence[start + 1 : start + 7] if self.is_dense else words
        if key == "p":
            return "".join(self["s"] for _ in range(4))
        amount = f"€{self.rng.uniform(100, 9000):,.2f}"
        return {"s": sentence, "n": amount, "jitter": self.rng.randrange(6)}[key]


def page(kind, seed):
    """The page and its viewport. Seed 0 is always English."""
    rng = random.Random(f"{kind} {seed}")
    language = rng.choice(["en"] * 5 + list(SENTENCES)) if seed else "en"
    filler = Filler(rng, language)
    names = ("paper", "panel", "ink", "muted", "rule", "accent")
    colours = ";".join(map("--{}:{}".format, names, rng.choice(PALETTES).split()))
    font = "Noto Sans CJK JP" if filler.is_dense else rng.choice(FONTS)
    body = TEXTLESS.get(kind) or (
        "<nav><b class=accent>Skerry Lines</b><a>{w}</a><a class=muted>{w}</a></nav><main>"
        f"<h2>{{w}}</h2><p class=muted>{{s}}<section>{(OVERLAPS | LOOK_ALIKES)[kind]}</section>"
        f"<div class=box><table>{'<tr><td>{w}<td class=muted>{n}' * 4}</table></div>"
        "<br><p>{p}<p>{p}"
    ).format_map(filler)
    look = f"{colours};font:{rng.randint(13, 17)}px/1.5 '{font}',sans-serif"
    head = f"<!doctype html><html lang={language}><meta charset=utf-8><style>{STYLE}</style>"
    return f'{head}<body style="{look}">{body}', rng.choice(VIEWPORTS)


def notice(gap=24, above=0, second="Return tickets are valid for thirty days.", extra=""):
    """A sparse page, whose middle lines collide where `gap` is about -48."""
    return f"""<!doctype html><meta charset=utf-8>
<body style="font: 24px Liberation Sans; margin: 40px">
<h1 style="margin-bottom: {above + 30}px">Winter timetable</h1>
<p>The first boat sails at a quarter past six.</p><p style="margin-top: {gap}px">{second}</p>
<p>The kiosk on the pier opens at seven.</p>{extra}"""


def write_set(folder, seeds, ratio):
    folder.mkdir(parents=True, exist_ok=True)
    labels = []
    groups = {"overlap": OVERLAPS, "clean": LOOK_ALIKES, "unreadable": TEXTLESS | DAMAGE}
    with browser.launch() as chromium:
        tab = chromium.new_page(device_scale_factor=ratio)
        for label, kinds in groups.items():
            for kind, seed in ((kind, seed) for kind in kinds for seed in seeds):
                html, (width, height) = page("plain" if kind in DAMAGE else kind, seed)
                file = folder / f"{kind}-{seed}.html"
                file.write_text(html, "utf-8")
                tab.set_viewport_size({"width": width, "height": height})
                tab.goto(file.resolve().as_uri())
                shot = file.with_suffix(".png")
                tab.screenshot(path=shot)
                if kind in DAMAGE:  # in CSS pixels, so that the damage is as bad at any ratio
                    DAMAGE[kind](Image.open(shot).convert("RGB").reduce(ratio)).save(shot)
                source = None if kind in DAMAGE else file.name
                case = {"png": shot.name, "html": source, "viewport": [width, height]}
                labels.append({**case, "label": label, "kind": kind})
    (folder / "labels.json").write_text(json.dumps(labels, indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 4], metavar=("FIRST", "END"))
    parser.add_argument("--pixel-ratio", type=int, default=1)
    args = parser.parse_args()
    write_set(args.folder, range(*args.seeds), args.pixel_ratio)
