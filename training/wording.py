"""Seeded filler text in many scripts, and the fonts that show it."""

from __future__ import annotations

import argparse
import base64
import calendar
import configparser
import difflib
import functools
import html
import inspect
import random

from faker import Faker

COMMON_FONTS = ["Liberation Sans"] * 3 + ["DejaVu Sans"] * 3 + ["DejaVu Serif", "Liberation Serif"]
_OTHER_NAMES = (
    "Inter,Inter,Inter,Roboto,Roboto,Open Sans,Noto Sans,Noto Serif,Lato,Carlito,Caladea,Manrope,"
    "EB Garamond,Roboto Slab,Quicksand,League Spartan,Nimbus Sans,P052,C059,URW Gothic,"
    "URW Bookman,Comic Neue,Roboto Condensed,DejaVu Sans Condensed,Liberation Sans Narrow,"
    "Lobster Two,Dancing Script,Noto Sans CJK JP,DejaVu Sans Mono,Liberation Mono"
)
OTHER_FONTS = _OTHER_NAMES.split(",")
MONO_FONTS = ["DejaVu Sans Mono", "Liberation Mono"] * 2 + ["JetBrains Mono", "Fira Code"]
LOCALES = {"en_US": 46, "de_DE": 5, "fr_FR": 3, "pl_PL": 1, "vi_VN": 2, "ru_RU": 4, "el_GR": 1}
LOCALES |= {"ja_JP": 9, "zh_CN": 9, "zh_TW": 3, "ko_KR": 5}
LOCALES |= {"ar_AA": 4, "he_IL": 2, "th_TH": 1, "bn_BD": 1}
CJK_REGIONS = {"ja_JP": "JP", "zh_CN": "SC", "zh_TW": "TC", "ko_KR": "KR"}
# The rows of each national character set that hold its everyday characters.
_EVERYDAY = {
    "ja_JP": ("euc_jp", 0xB0, 0xCE),
    "zh_CN": ("gb2312", 0xB0, 0xD6),
    "zh_TW": ("big5", 0xA4, 0xC5),
    "ko_KR": ("euc_kr", 0xB0, 0xC8),
}
_CODE = [
    line
    for module in (argparse, base64, calendar, configparser, difflib)
    for line in inspect.getsource(module).splitlines()
    if line.strip()
]
_SYMBOLS = "{}[]()<>=;:,.|&!?*/\\^$#@%+-_~'\"`"


@functools.cache
def _faker(locale: str) -> Faker:
    return Faker(locale)


class Writer:
    """Writes HTML-escaped text in one language."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.locale = rng.choices(list(LOCALES), list(LOCALES.values()))[0]
        self.fake = _faker(self.locale)
        self.fake.seed_instance(rng.getrandbits(32))

    def font(self) -> str:
        if self.locale in CJK_REGIONS:
            face = self.rng.choice(["Sans", "Sans", "Sans", "Serif"])
            return f"Noto {face} CJK {CJK_REGIONS[self.locale]}"
        return self.rng.choice(COMMON_FONTS if self.rng.random() < 0.6 else OTHER_FONTS)

    def word(self) -> str:
        rng = self.rng
        if self.locale == "ja_JP" and rng.random() < 0.4:
            return "".join(rng.choices("のにはをがでとしますれるたいてかならんごおきくあり", k=3))
        if self.locale in _EVERYDAY and rng.random() < 0.4:
            encoding, first, last = _EVERYDAY[self.locale]
            pairs = [(rng.randint(first, last), rng.randint(0xA1, 0xFE)) for _ in range(2)]
            return "".join(bytes(pair).decode(encoding, "ignore") for pair in pairs)
        if self.locale == "en_US" and rng.random() < 0.25:
            return rng.choice(self.fake.bs().split() + self.fake.job().split())
        return self.fake.word()

    def words(self, least: int, most: int) -> str:
        space = "" if self.locale in ("ja_JP", "zh_CN", "zh_TW") else " "
        text = space.join(self.word() for _ in range(self.rng.randint(least, most)))
        return html.escape(text[:1].upper() + text[1:])

    def sentences(self, count: int) -> str:
        stops = "。。、" if self.locale in CJK_REGIONS else [". ", ". ", ". ", ", ", "! ", "? "]
        return "".join(self.words(3, 12) + self.rng.choice(stops) for _ in range(count))

    def number(self) -> str:
        rng = self.rng
        value = rng.uniform(0, 10 ** rng.randint(1, 6))
        return rng.choice(
            [
                f"{rng.choice('$$$€£¥')}{value:,.{rng.choice([0, 2])}f}",
                f"{value:,.0f}",
                f"{rng.choice(['+', '-', ''])}{value % 100:.1f}%",
                f"#{value:.0f}",
                f"{rng.randint(0, 23):02}:{rng.randint(0, 59):02}",
                f"{rng.randint(1990, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
                f"{calendar.month_abbr[rng.randint(1, 12)]} {rng.randint(1, 28)}",
            ]
        )

    def label(self) -> str:
        fake, roll = self.fake, self.rng.random()
        if roll < 0.45:
            return self.words(1, 3)
        if roll < 0.7:
            return self.number()
        makers = [fake.name, fake.name, fake.city, fake.street_address, fake.company, fake.email]
        makers += [fake.url, fake.phone_number, fake.uuid4, fake.file_path, fake.iban]
        return html.escape(self.rng.choice(makers)())

    def code(self, count: int) -> list[str]:
        """Lines of source, of minified source, or of a log. Not escaped."""
        rng, roll = self.rng, self.rng.random()
        start = rng.randrange(len(_CODE) - 6 * count)
        if roll < 0.5:
            return [line.replace("    ", " ") for line in _CODE[start : start + count]]
        if roll < 0.7:
            dense = ["".join(line.split()) for line in _CODE[start : start + 6 * count]]
            return [";".join(dense[6 * row : 6 * row + 6]) for row in range(count)]
        if roll < 0.85:
            return ["".join(rng.choices(_SYMBOLS + "adeinrswAMWZ019", k=90)) for _ in range(count)]
        encode = rng.choice([base64.b64encode, base64.b16encode])
        frame = rng.choice(["[INFO] ", "│ ├── ", "=====> ", "████░░ ", "+---+ "])
        return [frame + encode(rng.randbytes(50)).decode() for _ in range(count)]
