"""Every way of giving the playground a picture, and who it then says it is."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect
from support.playground import choose, drawn, encoded, group_photo, nearest, pixels_of, settle

SEND_FILE = """([type, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "face.png", { type: "image/png" }));
    const event = type === "drop"
        ? new DragEvent(type, { dataTransfer: transfer, bubbles: true, cancelable: true })
        : new ClipboardEvent(type, { clipboardData: transfer, bubbles: true });
    document.body.dispatchEvent(event);
}"""


def test_a_sample_shows_its_name_and_the_nearest_stored_faces(playground, demo, sample_dir):
    playground.get_by_label("Sample of s7").first.check()

    expect(nearest(playground)).to_have_text("s7")
    settle(playground)
    face = demo.http.post("/identify", content=(sample_dir / "test/s7/9.png").read_bytes()).json()["faces"][0]
    expect(playground.locator(".box, .match h3")).to_have_text([face["label"] or "Unknown"] * 2)
    expect(playground.locator(".candidate .label")).to_have_text(
        [each["label"] for each in face["candidates"]]
    )
    for canvas, candidate in zip(
        playground.locator(".candidate canvas").all(), face["candidates"], strict=True
    ):
        stored = demo.http.get(f"/faces/{candidate['face_id']}/image").content
        assert np.array_equal(drawn(canvas), pixels_of(stored))


def test_a_picture_can_be_dropped_pasted_or_chosen(playground, sample_dir):
    for event, label in (("drop", "s2"), ("paste", "s3")):
        playground.evaluate(SEND_FILE, [event, list((sample_dir / f"test/{label}/9.png").read_bytes())])
        expect(nearest(playground)).to_have_text(label)

    choose(playground, (sample_dir / "test/s4/9.png").read_bytes())
    expect(nearest(playground)).to_have_text("s4")
    expect(playground.locator(".sample :checked")).to_have_count(0)


def test_boxes_lie_on_the_faces_of_a_photo_stored_sideways(playground, demo, sample_dir):
    photo = group_photo(sample_dir / "test/s2/9.png", sample_dir / "test/s13/9.png")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = encoded(photo.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=95)

    choose(playground, sideways)

    expect(playground.locator(".box")).to_have_count(2)
    shown = playground.locator("#photo").bounding_box()
    scale = photo.width / shown["width"]
    faces = demo.http.post("/identify", content=sideways).json()["faces"]
    for element, face in zip(playground.locator(".box").all(), faces, strict=True):
        box = element.bounding_box()
        place = [box["x"] - shown["x"], box["y"] - shown["y"], box["width"], box["height"]]
        assert np.multiply(place, scale) == pytest.approx(list(face["box"].values()), abs=1)

    playground.get_by_role("button", name="Look closer").last.click()
    expect(playground.locator(".match")).to_have_count(1)
    expect(nearest(playground)).to_have_text(faces[1]["candidates"][0]["label"])


def test_formats_that_the_browser_cannot_show_are_still_answered(playground, sample_dir):
    with Image.open(sample_dir / "test/s2/9.png") as face:
        choose(playground, encoded(face, "PPM"), "face.pgm")
    expect(nearest(playground)).to_have_text("s2")
    expect(playground.get_by_text("This browser cannot show that format")).to_be_visible()
    expect(playground.locator("#photo")).to_be_visible()

    choose(playground, min(Path(__file__).parents[1].glob("imaging/heic/*.heic")).read_bytes(), "photo.heic")
    expect(playground.locator("#matches-summary")).to_contain_text("No face found")  # it is a test pattern
    expect(playground.locator("#rebuilt-caption")).to_have_text("From 25 eigenfaces")
    expect(playground.get_by_text("This browser cannot show that format")).to_be_visible()


def test_a_bad_file_gets_the_services_own_words(playground, demo, sample_dir, expected_console_errors):
    expected_console_errors.append("status of 400")

    choose(playground, b"not a picture", "notes.json")

    detail = demo.http.post("/crop", content=b"not a picture").json()["detail"]
    expect(playground.locator("#picture-error")).to_have_text(detail)
    expect(playground.locator(".match")).to_have_count(0)
    expect(playground.get_by_role("button", name="Enrol")).to_be_disabled()

    choose(playground, (sample_dir / "test/s4/9.png").read_bytes())
    expect(nearest(playground)).to_have_text("s4")
    expect(playground.locator("#picture-error")).to_be_empty()


def test_a_blank_picture_is_no_face_until_it_is_called_a_crop(playground):
    choose(playground, encoded(Image.new("L", (300, 200), 128)))

    expect(playground.locator("#matches-summary")).to_contain_text("No face found")
    expect(playground.locator("#face-verdict")).to_have_text("Not a face")
    expect(playground.locator("#original-caption")).to_have_text("The whole picture")

    playground.get_by_label("Ready crop").check()
    expect(playground.locator(".match h3")).to_have_text("Unknown")


def test_another_false_accept_rate_moves_the_threshold(playground, demo, sample_dir):
    playground.get_by_label("Strangers named").select_option(label="20%")

    picture = (sample_dir / "test/s1/9.png").read_bytes()
    face = demo.http.post("/identify?false_accept_rate=0.2", content=picture).json()["faces"][0]
    expect(playground.locator(".verdict .note")).to_contain_text(f"threshold of {face['threshold']:.3f}")


def test_a_late_answer_for_an_earlier_picture_is_never_shown(playground, sample_dir):
    held = []
    playground.route(re.compile("/identify"), lambda route: held.append(route), times=1)
    with playground.expect_request(re.compile("/identify")):
        choose(playground, (sample_dir / "test/s2/9.png").read_bytes())

    with playground.expect_event("requestfailed", lambda request: "/identify" in request.url):
        choose(playground, (sample_dir / "test/s3/9.png").read_bytes())
    expect(nearest(playground)).to_have_text("s3")
    held[0].continue_()

    settle(playground)
    expect(nearest(playground)).to_have_text("s3")
    expect(playground.locator("#matches-error")).to_be_empty()


def test_the_camera_takes_a_picture_and_is_then_switched_off(playground):
    playground.context.grant_permissions(["camera"])
    playground.get_by_role("button", name="Use the camera").click()

    playground.get_by_role("button", name="Take it").click()

    expect(playground.locator("#matches-summary")).to_contain_text("No face found")  # it shows a test card
    expect(playground.locator("#photo")).to_have_js_property("naturalWidth", 1280)
    assert playground.locator("#video").evaluate("video => video.srcObject.active") is False


def test_a_refused_camera_is_explained(playground):
    playground.context.grant_permissions([])

    playground.get_by_role("button", name="Use the camera").click()

    expect(playground.locator("#picture-error")).to_contain_text("not allowed to use the camera")
