import io

import pytest
from PIL import Image
from visual import cases
from visual.cases import notice

from donegate.errors import GateError
from donegate.visual import bare, images, net


def saved(image, form, **options):
    content = io.BytesIO()
    image.save(content, form, **options)
    return content.getvalue()


@pytest.mark.parametrize("ratio", [1, 2, 3])
@pytest.mark.parametrize(("gap", "verdict"), [(24, "clean"), (-48, "overlap")])
def test_a_sparse_page_at_any_pixel_ratio(shoot, ratio, gap, verdict):
    assert bare.scan(shoot(notice(gap), (600, 300), ratio)).verdict == verdict


def test_faults_are_told_from_their_look_alikes(shoot):
    def flagged(kinds):
        shots = {kind: shoot(cases.page(kind, 0)[0], (420, 400)) for kind in kinds}
        return {kind for kind, shot in shots.items() if bare.scan(shot).flags}

    assert len(flagged(cases.OVERLAPS)) >= 0.88 * len(cases.OVERLAPS)
    assert len(flagged(cases.LOOK_ALIKES)) <= 1


@pytest.mark.parametrize("kind", cases.TEXTLESS)
def test_a_page_without_text_is_unreadable(shoot, kind):
    assert bare.scan(shoot(cases.page(kind, 0)[0])).verdict == "unreadable"


@pytest.mark.parametrize("kind", cases.DAMAGE)
def test_a_damaged_screenshot_is_unreadable(shoot, kind):
    shot = shoot(cases.page("plain", 0)[0])
    assert bare.scan(cases.DAMAGE[kind](shot)).verdict == "unreadable"


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_a_sliver_is_unreadable(size):
    assert bare.scan(Image.linear_gradient("L").resize(size).convert("RGB")).verdict == "unreadable"


def test_an_overlap_on_the_seam_of_two_tiles_is_one_flag(shoot):
    seam = net._TILE_HEIGHT * 2
    (flag,) = bare.scan(shoot(notice(gap=-48, above=seam - 139), full_page=True)).flags
    assert flag.box.y < seam < flag.box.y + flag.box.height


def test_the_fingerprint_follows_the_overlap_and_not_its_place(shoot):
    def fingerprint(right=0, **changes):
        shot = shoot(notice(gap=-48, **changes))
        (flag,) = bare.scan(shot.crop((right, 0, 700, 400))).flags
        return flag.fingerprint

    moved = {fingerprint(step, above=7 * step, extra="<p>News" * step) for step in range(5)}
    assert len(moved) == 1
    assert fingerprint(second="Children under four travel free.") not in moved


def test_images_as_programs_save_them(shoot, tmp_path):
    shot = shoot(notice(gap=-48), (600, 300))
    grey = shot.convert("L")
    ink_only = Image.new("RGBA", shot.size)
    ink_only.putalpha(grey.point(lambda level: 255 - level))
    turned = Image.Exif()
    turned[0x0112] = 6
    forms = {
        "jpeg": saved(shot, "JPEG", quality=70),
        "webp": saved(shot, "WEBP"),
        "palette": saved(shot.quantize(256), "PNG"),
        "grey": saved(grey, "PNG"),
        "16-bit": saved(grey.convert("I").point(lambda v: v * 257).convert("I;16"), "PNG"),
        "transparent": saved(ink_only, "PNG"),
        "cmyk": saved(shot.convert("CMYK"), "JPEG"),
        "turned": saved(shot.rotate(90, expand=True), "JPEG", exif=turned),
    }
    for name, content in forms.items():
        (tmp_path / "shot.png").write_bytes(content)
        assert bare.scan(images.load(str(tmp_path / "shot.png"))).verdict == "overlap", name


NOISE = Image.effect_noise((200, 200), 60)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "not a PNG, JPEG or WebP"),
        (b"<html>502 Bad Gateway", "not a PNG, JPEG or WebP"),
        (saved(NOISE, "PNG")[:9000], "truncated or damaged"),
        (saved(NOISE, "JPEG")[:9000], "truncated or damaged"),
        (saved(NOISE, "WEBP")[:9000], "truncated or damaged"),
        (saved(Image.new("1", (9000, 9000)), "PNG"), "80 million pixels"),
        (saved(Image.new("1", (14000, 14000)), "PNG"), "80 million pixels"),
    ],
    ids=["empty", "html", "cut-png", "cut-jpeg", "cut-webp", "large", "huge"],
)
def test_a_bad_image_is_refused_by_name(tmp_path, content, complaint):
    (tmp_path / "shot.png").write_bytes(content)
    with pytest.raises(GateError, match=f"shot.png.*{complaint}"):
        images.load(str(tmp_path / "shot.png"))
