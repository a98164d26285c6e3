"""Enrolling, renaming and deleting, and paging through the gallery."""

from playwright.sync_api import expect
from support.playground import choose, enrol, settle


def labels(service):
    return {person["label"]: person["faces"] for person in service.http.get("/people").json()["people"]}


def open_person(page, label):
    page.get_by_label("Name to open").fill(label)
    page.keyboard.press("Enter")
    expect(page.locator("#person-title")).to_have_text(label)


def rename(page, label):
    page.get_by_label("New name").fill(label)
    page.get_by_role("button", name="Rename").click()


def answer(page, button):
    page.get_by_role("alertdialog").get_by_role("button", name=button).click()


def test_any_label_stays_text_from_enrolment_to_deletion(page, start_service, eigen_model, sample_dir):
    service = start_service(eigen_model)
    page.goto(service.url)
    choose(page, (sample_dir / "test/s5/10.png").read_bytes())

    enrol(page, "<b>x</b>")

    expect(page.locator("#enrol-status")).to_have_text("Enrolled as “<b>x</b>”.")
    for selector in (".box", ".match h3", ".candidate .label", "#people-list .label"):
        expect(page.locator(selector).first).to_have_text("<b>x</b>")
    page.locator(".candidate").first.click()
    expect(page.locator("#person-title")).to_have_text("<b>x</b>")
    expect(page.locator("b")).to_have_count(0)

    for label in ("a/b?c", "..", "100% & #1+2", "名前 \"'"):
        rename(page, label)
        expect(page.locator(".match h3")).to_have_text(label)
        assert labels(service)[label] == 1

    page.get_by_role("button", name="Delete all").click()
    answer(page, "Delete")
    expect(page.locator("#people-status")).to_have_text("Deleted “名前 \"'”.")
    expect(page.locator("#model-facts")).to_contain_text("40 people")
    assert len(labels(service)) == 40


def test_deleting_and_merging_ask_first(page, start_service, eigen_model):
    service = start_service(eigen_model)
    page.goto(service.url)
    open_person(page, "s1")
    faces = page.locator("#face-list li")

    page.get_by_role("button", name="Delete all").click()
    answer(page, "Cancel")
    settle(page)
    rename(page, "s2")
    answer(page, "Cancel")
    settle(page)
    assert labels(service)["s1"] == 8

    faces.first.get_by_role("button").click()
    answer(page, "Delete")
    expect(faces).to_have_count(7)
    expect(page.locator("#person-status")).to_contain_text("the model's own files still hold")

    rename(page, "s2")
    answer(page, "Merge")
    expect(faces).to_have_count(12)
    page.get_by_label("Pages of faces").get_by_role("button", name="Next").click()
    expect(faces).to_have_count(3)
    assert "s1" not in labels(service)


def test_deleting_the_last_person_on_a_page_turns_back(page, start_service, eigen_model):
    service = start_service(eigen_model)
    everyone = list(labels(service))
    for label in everyone[25:]:
        service.http.delete(f"/people/{label}").raise_for_status()
    page.goto(service.url)
    names = page.locator("#people-list .label")
    pager = page.get_by_label("Pages of people")

    for button, shown in (("Next", everyone[24:25]), ("Previous", everyone[:24]), ("Next", everyone[24:25])):
        pager.get_by_role("button", name=button).click()
        expect(names).to_have_text(shown)
    names.click()
    page.get_by_role("button", name="Delete all").click()
    answer(page, "Delete")

    expect(names).to_have_text(everyone[:24])
    expect(pager).to_be_hidden()


def test_a_refused_enrolment_is_explained(playground, demo, sample_dir, expected_console_errors):
    expected_console_errors.append("status of 422")
    picture = (sample_dir / "test/s1/9.png").read_bytes()

    enrol(playground, "x" * 201)

    detail = demo.http.post("/faces", params={"label": "x" * 201}, content=picture).json()["detail"]
    expect(playground.locator("#enrol-error")).to_have_text(detail)


def test_an_unknown_name_opens_nobody(playground):
    open_person(playground, "s41")

    expect(playground.get_by_text("no face under this name")).to_be_visible()
    expect(playground.get_by_role("button", name="Rename")).to_be_hidden()
